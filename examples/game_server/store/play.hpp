#pragma once

// What players were given, what they saw when they voted, which species they have been told they know, and
// how the project has grown.

#include <span>
#include <string>
#include <vector>

#include "game_server/store/database.hpp"

namespace game {

inline void note_dealt(Database& db, AnnotatorId player, ItemId item) {
    db.run("INSERT OR IGNORE INTO dealt VALUES (?, ?)", player, item);
}

[[nodiscard]] inline bool was_dealt(Database& db, AnnotatorId player, ItemId item) {
    return db.one<int>("SELECT 1 FROM dealt WHERE account = ? AND item = ?", player, item).has_value();
}

[[nodiscard]] inline bool was_taken_back(Database& db, AnnotatorId player, ItemId item) {
    return db.one<int>("SELECT 1 FROM taken_back WHERE account = ? AND item = ?", player, item).has_value();
}

/// The species that were on screen with a vote.
struct Offer {
    std::string listed;  // As a JSON array.
    double time;

    [[nodiscard]] std::vector<ClassId> species() const { return Json::parse(listed); }
};

inline void put_offer(Database& db, ItemId item, AnnotatorId player, std::span<const ClassId> species) {
    db.run("REPLACE INTO offers VALUES (?, ?, ?, ?)", item, player, Json(species).dump(), now());
}

[[nodiscard]] inline Offer offer_of(Database& db, ItemId item, AnnotatorId player) {
    return db.one<Offer>("SELECT species, time FROM offers WHERE item = ? AND account = ?", item, player).value();
}

/// Whether anyone has voted on the item, even if they are banned.
[[nodiscard]] inline bool has_offers(Database& db, ItemId item) {
    return db.one<int>("SELECT 1 FROM offers WHERE item = ?", item).has_value();
}

/// In rising order.
[[nodiscard]] inline std::vector<ClassId> announced_to(Database& db, AnnotatorId player) {
    return db.all<ClassId>("SELECT species FROM announced WHERE account = ? ORDER BY species", player);
}

inline void put_announced(Database& db, AnnotatorId player, ClassId label) {
    db.run("INSERT OR IGNORE INTO announced VALUES (?, ?)", player, label);
}

struct Moment {
    double time;
    std::size_t open;
    std::size_t settled;
    std::size_t needs_expert;
    std::size_t votes;
};

/// Keeps one for each minute in which something changed.
inline void note_moment(Database& db, const Moment& moment) {
    db.run(
        "REPLACE INTO history SELECT ?1, ?2, ?3, ?4, ?5 WHERE (?2, ?3, ?4, ?5) IS NOT "
        "(SELECT open, settled, needs_expert, votes FROM history ORDER BY minute DESC LIMIT 1)",
        static_cast<std::int64_t>(moment.time / 60), moment.open, moment.settled, moment.needs_expert, moment.votes);
}

/// The last moment in each of some 200 equal periods.
[[nodiscard]] inline std::vector<Moment> history(Database& db) {
    return db.all<Moment>(
        "SELECT max(minute) * 60, open, settled, needs_expert, votes FROM history "
        "GROUP BY minute / (SELECT (max(minute) - min(minute)) / 200 + 1 FROM history) ORDER BY 1");
}

}  // namespace game
