#include "game_server/store/backup.hpp"

#include <SQLiteCpp/Backup.h>
#include <sqlite3.h>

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
    } catch (const SQLite::Exception& error) {
        std::error_code ignored;
        remove(draft, ignored);
        support::refuse("cannot copy ", database.native(), " to ", copy.native(), ": ", error.what());
    }
    rename(draft, copy);
}

}  // namespace game
