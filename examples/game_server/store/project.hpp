#pragma once

// A campaign, and the tables beside it.

#include <set>
#include <vector>

#include "game_server/store/database.hpp"

namespace game {

/// The items whose pictures the last scan did not find. Nobody is given them.
struct Absent {
    std::vector<bool> by_item{};
    std::size_t count = 0;
    std::set<ItemId> joined{};  // The absent items whose photos are now another item's.

    [[nodiscard]] bool contains(ItemId item) const { return index(item) < by_item.size() && by_item[index(item)]; }
};

/// The project at one moment, for reading. Store::read() hands it out.
struct View {
    Database& db;
    const Campaign<Scalar>& campaign;
    const Absent& absent;
};

/// Store::transact() hands it out. What a request does to the campaign and to the tables is stored as one.
struct Project {
    Database db;
    Campaign<Scalar> campaign{};
    Absent absent{};
    bool scores_are_coming = false;  // If so, items without scores wait, as long as others have some.

    operator View() { return {db, campaign, absent}; }

    /// Turns what a call did to items into news for their voters. Pass it every Update. It is in credit.cpp.
    void publish(const Update& update);

    [[nodiscard]] TaskFilter playable() const {
        const DistributionTable<Scalar>& priors = campaign.evidence().priors();
        const bool needs_scores = scores_are_coming && priors.listed() > 0;
        if (absent.count == 0 && !needs_scores) {
            return {};
        }
        return [this, &priors, needs_scores](ItemId item) {
            return !absent.contains(item) && !(needs_scores && priors[item].listed().empty());
        };
    }
};

/// The key that seals the addresses of questions' pictures.
[[nodiscard]] inline std::string project_key(Database& db) {
    return db.one<std::string>("SELECT key FROM project").value();
}

[[nodiscard]] inline std::string project_title(Database& db) {
    return db.one<std::string>("SELECT title FROM project").value();
}

inline void set_project_title(Database& db, const std::string& title) {
    db.run("UPDATE project SET title = ?1 WHERE title != ?1", title);
}

/// Where the data folder was at the last scan. It is empty before the first.
[[nodiscard]] inline std::string project_folder(Database& db) {
    return db.one<std::string>("SELECT folder FROM project").value();
}

inline void set_project_folder(Database& db, const std::string& folder) {
    db.run("UPDATE project SET folder = ?1 WHERE folder != ?1", folder);
}

}  // namespace game
