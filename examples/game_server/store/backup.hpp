#pragma once

#include "game_server/common.hpp"

namespace game {

/// Copies a project's database as it is at one moment, even while a server is writing to it. The copy must not exist
/// yet, and is whole or absent afterwards. One that is only to be sent need not be `durable`, which spares the disk.
void back_up(const fs::path& database, const fs::path& copy, bool durable);

/// Returns the path, unless a backup was put over a database that had crashed. SQLite would apply the old write-ahead
/// log to it, and damage it. Call this before opening the database, since closing a file gives up the process's locks.
std::string without_foreign_wal(const std::string& database);

}  // namespace game
