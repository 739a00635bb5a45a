#include "game_server/store/schema.hpp"

#include <array>

#include "game_server/secrets.hpp"

namespace game {
namespace {

constexpr int application_id = 0x506C6E74;  // "Plnt"

/// Step n takes a database from version n to n + 1. Never change one: add another, and a fixture for it.
/// Species, groups, items and accounts have the campaign's ids for classes, groups, items and annotators.
constexpr std::array schema_steps{R"(
    CREATE TABLE project (
        id INTEGER PRIMARY KEY CHECK (id = 1),
        key TEXT NOT NULL,                    -- Seals the addresses of questions' pictures.
        head INTEGER NOT NULL DEFAULT 0,      -- The number of the campaign's last stored change.
        erased INTEGER NOT NULL DEFAULT 0,    -- That of an erasure whose bytes are not yet cleared, or 0.
        priors TEXT NOT NULL DEFAULT '');     -- The size and time of priors.csv when it was last read.
    CREATE TABLE log (
        number INTEGER NOT NULL, part INTEGER NOT NULL, version INTEGER NOT NULL, data BLOB NOT NULL,
        PRIMARY KEY (number, part));
    CREATE TABLE snapshot (
        number INTEGER NOT NULL, part INTEGER NOT NULL, version INTEGER NOT NULL, data BLOB NOT NULL,
        PRIMARY KEY (number, part));

    CREATE TABLE species (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
    CREATE TABLE taxon_groups (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
    CREATE VIRTUAL TABLE search USING fts5(
        name, is_group UNINDEXED, id UNINDEXED, tokenize = 'unicode61 remove_diacritics 2');
    CREATE TABLE items (id INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE);
    CREATE TABLE examples (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        species INTEGER NOT NULL,
        file TEXT NOT NULL UNIQUE,
        reference INTEGER NOT NULL);          -- It is shown with its name, and so is never a question.
    CREATE INDEX examples_by_species ON examples (species, reference);

    CREATE TABLE accounts (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        folded TEXT NOT NULL UNIQUE,          -- The name without case or spaces.
        password TEXT NOT NULL,               -- Its hash.
        role TEXT NOT NULL CHECK (role IN ('player', 'expert', 'admin')),
        banned INTEGER NOT NULL DEFAULT 0,
        news_read INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE logins (
        fingerprint TEXT PRIMARY KEY, account INTEGER NOT NULL, expires REAL NOT NULL) WITHOUT ROWID;
    CREATE TABLE offers (                     -- The species that were on show with each vote, as a JSON array.
        item INTEGER NOT NULL, account INTEGER NOT NULL, species TEXT NOT NULL, time REAL NOT NULL,
        PRIMARY KEY (item, account)) WITHOUT ROWID;
    CREATE TABLE news (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        item INTEGER NOT NULL, account INTEGER NOT NULL, time REAL NOT NULL,
        is_group INTEGER NOT NULL, taxon INTEGER NOT NULL, points INTEGER NOT NULL,
        withdrawn INTEGER NOT NULL DEFAULT 0,
        UNIQUE (item, account));
    CREATE INDEX news_by_account ON news (account, id);
    CREATE TABLE spot_checks (account INTEGER PRIMARY KEY, item INTEGER NOT NULL);  -- Drawn, and not yet answered.
    CREATE TABLE history (
        minute INTEGER PRIMARY KEY,
        open INTEGER NOT NULL, settled INTEGER NOT NULL, needs_expert INTEGER NOT NULL, votes INTEGER NOT NULL);
)"};

}  // namespace

void open_schema(Database& db) {
    const std::string& path = db.connection.getFilename();
    const bool empty = db.value("SELECT count(*) FROM sqlite_schema") == 0;
    if (!empty && db.value("PRAGMA application_id") != application_id) {
        support::refuse(path, " is another program's database; give --db a file of its own");
    }
    const std::size_t version = empty ? 0 : db.value("PRAGMA user_version").get<std::size_t>();
    if (version > schema_steps.size()) {
        support::refuse(path, " has version ", version, ", and this server reads up to ", schema_steps.size(),
                        "; use a newer server");
    }
    db.connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
    SQLite::Transaction transaction(db.connection);
    for (std::size_t step = version; step < schema_steps.size(); ++step) {
        db.connection.exec(join(schema_steps.at(step), "; PRAGMA user_version = ", step + 1));
    }
    if (empty) {
        db.connection.exec(join("PRAGMA application_id = ", application_id));
        db.run("INSERT INTO project (id, key) VALUES (1, ?)", random_text());
    }
    transaction.commit();
}

}  // namespace game
