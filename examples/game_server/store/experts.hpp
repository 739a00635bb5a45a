#pragma once

// Which pictures experts have open, and the log of what they and administrators have done.

#include <string>
#include <vector>

#include "game_server/store/database.hpp"

namespace game {

/// An expert's hold on an item ends when they take another, or after ten minutes.
inline void hold(Database& db, AnnotatorId expert, ItemId item) {
    db.run("REPLACE INTO holds VALUES (?, ?, ?)", expert, item, now());
}

/// The items that other experts hold, each with its holder's name.
[[nodiscard]] inline std::vector<Named<ItemId>> held_by_others(Database& db, AnnotatorId expert) {
    return db.all<Named<ItemId>>(
        "SELECT item, name FROM holds JOIN accounts ON id = account WHERE account != ? AND abs(? - since) < 600",
        expert, now());
}

/// The spot check that the expert has drawn and not answered.
[[nodiscard]] inline std::optional<ItemId> spot_check_of(Database& db, AnnotatorId expert) {
    return db.one<ItemId>("SELECT item FROM spot_checks WHERE account = ?", expert);
}

inline void set_spot_check(Database& db, AnnotatorId expert, ItemId item) {
    db.run("REPLACE INTO spot_checks VALUES (?, ?)", expert, item);
}

inline void end_spot_check(Database& db, AnnotatorId expert) {
    db.run("DELETE FROM spot_checks WHERE account = ?", expert);
}

/// Whether an expert has drawn the item as a spot check, and has yet to answer.
[[nodiscard]] inline bool is_being_checked(Database& db, ItemId item) {
    return db.one<int>("SELECT 1 FROM spot_checks WHERE item = ?", item).has_value();
}

[[nodiscard]] inline bool has_spot_answer(Database& db, ItemId item) {
    return db.one<int>("SELECT 1 FROM actions WHERE item = ? AND verb = 'spot_check'", item).has_value();
}

/// An entry of the log. Accounts appear only by their ids, so an erased one leaves no name.
struct Action {
    AnnotatorId account = nobody;  // Who did it. What follows a change in the folder is nobody's doing.
    std::string verb{};            // openapi.yaml lists them.
    ItemId item = no_item;
    AnnotatorId player = nobody;
    std::string detail{};
    std::uint64_t id = 0;
    double time = now();
};

inline void log_action(Database& db, const Action& action) {
    db.run("INSERT INTO actions (account, verb, item, player, detail, time) VALUES (?, ?, ?, ?, ?, ?)", action.account,
           action.verb, action.item, action.player, action.detail, action.time);
}

/// The newest first.
[[nodiscard]] inline std::vector<Action> actions_before(Database& db, std::uint64_t id, std::size_t count) {
    return db.all<Action>(
        "SELECT account, verb, item, player, detail, id, time FROM actions WHERE id < ? ORDER BY id DESC LIMIT ?", id,
        count);
}

/// The newest first.
[[nodiscard]] inline std::vector<Action> actions_on(Database& db, ItemId item) {
    return db.all<Action>(
        "SELECT account, verb, item, player, detail, id, time FROM actions WHERE item = ? ORDER BY id DESC", item);
}

}  // namespace game
