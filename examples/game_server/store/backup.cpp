#include "game_server/store/backup.hpp"

#include <SQLiteCpp/Backup.h>
#include <sqlite3.h>

#include <fstream>

#include "game_server/secrets.hpp"
#include "game_server/store/schema.hpp"

namespace game {

void back_up(const fs::path& database, const fs::path& copy, bool durable) {
    if (!exists(database)) {
        support::refuse("there is no database ", database.native(), "; give the server's own --db");
    }
    if (exists(copy)) {
        support::refuse(copy.native(), " exists; give the backup a new name");
    }
    const fs::path draft = join(copy.native(), ".", random_text(6), ".draft");
    try {
        Database source(database, SQLite::OPEN_READONLY);
        schema_version(source);
        Database target(draft, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
        target.connection.exec(join("PRAGMA journal_mode = OFF; PRAGMA synchronous = ", durable ? "FULL" : "OFF"));
        // All pages go in one step. A backup in several steps starts again after every commit, and may never end.
        if (SQLite::Backup(target.connection, source.connection).executeStep(-1) != SQLITE_DONE) {
            throw SQLite::Exception("the database is locked");
        }
        // The pages have brought the source's journal mode. without_foreign_wal() knows a backup by the lack of it.
        target.connection.exec("PRAGMA user_version; PRAGMA journal_mode = DELETE");
    } catch (const SQLite::Exception& error) {
        std::error_code ignored;
        remove(draft, ignored);
        support::refuse("cannot copy ", database.native(), " to ", copy.native(), ": ", error.what());
    }
    rename(draft, copy);
}

std::string without_foreign_wal(const std::string& database) {
    constexpr int without_wal = 1;  // In byte 18 of the file: sqlite.org/fileformat.html
    const std::string wal = database + "-wal";
    if (std::ifstream(database).seekg(18).get() == without_wal && fs::exists(wal) && !fs::is_empty(wal)) {
        support::refuse(database, " is a backup, and ", wal,
                        " is left from the database that it replaced; move that file away");
    }
    return database;
}

}  // namespace game
