#pragma once

#include "game_server/store/database.hpp"

namespace game {

/// Creates the tables in an empty database, or brings an older one up to date. Any other file is refused as it is.
void open_schema(Database& db);

}  // namespace game
