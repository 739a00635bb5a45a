#pragma once

// A campaign, and the tables that give its ids names and its players news.

#include <set>
#include <string>

#include "game_server/store/database.hpp"

namespace game {

/// Only Store::transact() hands it out. What a request does to the campaign and to the tables is stored as one.
struct Project {
    Database db;
    Campaign<Scalar> campaign{};
    std::set<ItemId> lost{};  // The items whose files are gone. Nobody is given them.

    /// Turns what a call did to items into news for their voters. Pass it every Update.
    void publish(const Update& update) {
        for (const ItemId item : update.reopened) {
            db.run("UPDATE news SET withdrawn = 1, points = 0 WHERE item = ?", item);
        }
        for (const Feedback& feedback : update.feedback) {
            const bool is_group = feedback.group != no_group;
            db.run("REPLACE INTO news (item, account, time, is_group, taxon, points) VALUES (?, ?, ?, ?, ?, ?)",
                   feedback.item, feedback.annotator, now(), is_group,
                   is_group ? index(feedback.group) : index(feedback.label), feedback.points);
        }
    }

    /// Stores the name of a class or a group that the campaign has just been given.
    void name(Taxon taxon, const std::string& text) {
        const std::size_t id = taxon.is_group() ? index(taxon.group()) : index(taxon.label());
        db.run(taxon.is_group() ? "INSERT INTO taxon_groups VALUES (?, ?)" : "INSERT INTO species VALUES (?, ?)", id,
               text);
        db.run("INSERT INTO search VALUES (?, ?, ?)", text, taxon.is_group(), id);
    }

    [[nodiscard]] TaskFilter playable() const {
        return lost.empty() ? TaskFilter() : [this](ItemId item) { return !lost.contains(item); };
    }
};

[[nodiscard]] inline Taxon stored_taxon(const Json& is_group, const Json& id) {
    return is_group == 1 ? Taxon(id.get<GroupId>()) : Taxon(id.get<ClassId>());
}

}  // namespace game
