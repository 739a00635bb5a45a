#pragma once

// All of a project's names in memory, for work on the whole of it.

#include <string>
#include <unordered_map>
#include <vector>

#include "game_server/store/database.hpp"

namespace game {

/// By id, from a query that gives ids and names. An id without a row has an empty name.
[[nodiscard]] inline std::vector<std::string> names_by_id(Database& db, const char* sql) {
    std::vector<std::string> names;
    db.each(sql, [&](SQLite::Statement& row) {
        const std::size_t id = row.getColumn(0).getUInt();
        names.resize(std::max(names.size(), id + 1));
        names[id] = row.getColumn(1).getString();
    });
    return names;
}

/// The other way round.
template <class Id>
[[nodiscard]] std::unordered_map<std::string, Id> ids_by_name(Database& db, const char* sql) {
    std::unordered_map<std::string, Id> ids;
    db.each(sql,
            [&](SQLite::Statement& row) { ids.emplace(row.getColumn(1).getString(), Id{row.getColumn(0).getUInt()}); });
    return ids;
}

inline constexpr const char* all_species = "SELECT id, name FROM species";
inline constexpr const char* all_groups = "SELECT id, name FROM taxon_groups";
inline constexpr const char* all_items = "SELECT id, file FROM items";
inline constexpr const char* all_accounts = "SELECT id, name FROM accounts";

}  // namespace game
