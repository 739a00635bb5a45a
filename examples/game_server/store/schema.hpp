#pragma once

#include "game_server/store/database.hpp"

namespace game {

/// Refuses any file but a database of the game that this server can read.
std::size_t schema_version(Database& db);

/// Creates the tables in a new database, or brings an older one up to date.
void open_schema(Database& db, bool is_new);

}  // namespace game
