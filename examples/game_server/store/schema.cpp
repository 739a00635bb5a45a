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
)",
                                  R"(
    ALTER TABLE project RENAME COLUMN priors TO folder;  -- Where the data folder was at the last scan.
    UPDATE project SET folder = '';
    CREATE TABLE files (                      -- The folder's pictures as they were last read.
        path TEXT PRIMARY KEY,
        size INTEGER NOT NULL,
        stamp INTEGER NOT NULL,               -- It changes when the file does.
        content TEXT NOT NULL,                -- The hash of its bytes, by which a picture is known.
        fault TEXT NOT NULL,                  -- Why it cannot be shown, if it cannot.
        look INTEGER NOT NULL) WITHOUT ROWID; -- A hash of its copy, which metadata does not change.
    CREATE INDEX files_by_content ON files (content);
    CREATE TABLE retagged (                   -- Files that go on under the content that they had before.
        hash TEXT PRIMARY KEY, content TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE scored (                     -- For a name in priors.csv, its rows and their picture. All are hashes.
        name INTEGER PRIMARY KEY, scores INTEGER NOT NULL, picture INTEGER NOT NULL);

    -- An item or an example of version 1 gets its contents from the first scan that finds a file of its name.
    ALTER TABLE items RENAME COLUMN file TO name;
    ALTER TABLE items ADD COLUMN photos TEXT NOT NULL DEFAULT '';  -- Their contents, with spaces between.
    ALTER TABLE items ADD COLUMN first_photos TEXT NOT NULL DEFAULT '';  -- Those that it has had from its start.
    ALTER TABLE examples RENAME COLUMN file TO content;
    CREATE TABLE old_names (name TEXT PRIMARY KEY, species INTEGER NOT NULL) WITHOUT ROWID;

    CREATE TABLE dealt (                      -- The items whose pictures a player may fetch.
        account INTEGER NOT NULL, item INTEGER NOT NULL, PRIMARY KEY (account, item)) WITHOUT ROWID;
    INSERT INTO dealt SELECT account, item FROM offers;
    CREATE TABLE holds (                      -- The item that each expert has open.
        account INTEGER PRIMARY KEY, item INTEGER NOT NULL, since REAL NOT NULL);
    CREATE TABLE actions (                    -- Who did what. An id is 4294967294 where there is none.
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL, account INTEGER NOT NULL, verb TEXT NOT NULL,
        item INTEGER NOT NULL, player INTEGER NOT NULL, detail TEXT NOT NULL);
    CREATE INDEX actions_by_item ON actions (item, id);

    ALTER TABLE project ADD COLUMN title TEXT NOT NULL DEFAULT 'The Plant Game';
    CREATE VIRTUAL TABLE descriptions USING fts5(  -- From species.csv. Its rowid is the species.
        common_name, note UNINDEXED, tokenize = 'unicode61 remove_diacritics 2');
    CREATE TABLE announced (                  -- The species that a player has been told they have mastered.
        account INTEGER NOT NULL, species INTEGER NOT NULL, PRIMARY KEY (account, species)) WITHOUT ROWID;

    -- Each vote has a row in news. Its taxon and points are those of its item's label, once that has had one.
    ALTER TABLE news ADD COLUMN fate INTEGER NOT NULL DEFAULT 0;     -- As in news.hpp.
    ALTER TABLE news ADD COLUMN voted REAL NOT NULL DEFAULT 0;
    ALTER TABLE news ADD COLUMN advance INTEGER NOT NULL DEFAULT 0;  -- What the vote earned when it was cast.
    ALTER TABLE news ADD COLUMN credit INTEGER NOT NULL DEFAULT 0;   -- What it earns now, if its item is not settled.
    ALTER TABLE news ADD COLUMN lost INTEGER NOT NULL DEFAULT 0;     -- The points that its latest news took back.
    ALTER TABLE news ADD COLUMN unread INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE news ADD COLUMN is_final INTEGER NOT NULL DEFAULT 0; -- Its voter has changed it, or heard how it fared.
    UPDATE news SET fate = iif(withdrawn, 0, 4), is_final = 1,
        voted = ifnull((SELECT time FROM offers WHERE (item, account) = (news.item, news.account)), time),
        unread = ifnull(id > (SELECT news_read FROM accounts WHERE id = news.account), 0);
    INSERT OR IGNORE INTO news (item, account, time, voted, is_group, taxon, points)
        SELECT item, account, time, time, 0, 0, 0 FROM offers ORDER BY time;
    CREATE INDEX news_by_fate ON news (account, fate);
    CREATE INDEX news_by_day ON news (account, voted);
    CREATE INDEX unread_news ON news (account, fate, withdrawn, lost, unread) WHERE unread;  -- Read with each reply.
    CREATE INDEX labelled_news ON news (account, id) WHERE fate = 4 OR withdrawn;
    CREATE TABLE taken_back (account INTEGER NOT NULL, item INTEGER NOT NULL, PRIMARY KEY (account, item)) WITHOUT ROWID;
    ALTER TABLE accounts DROP COLUMN news_read;
    ALTER TABLE accounts ADD COLUMN points INTEGER DEFAULT 0;        -- Those of its quiz answers and its news.
    UPDATE accounts SET points = NULL;                               -- Until carry_points_over() has run.
    CREATE INDEX accounts_by_points ON accounts (points DESC, id) WHERE NOT banned;
)"};

}  // namespace

std::size_t schema_version(Database& db) {
    const std::string& path = db.connection.getFilename();
    if (db.one<int>("SELECT count(*) FROM sqlite_schema") == 0) {
        support::refuse(path, " is empty. If it is a backup, that backup failed; to start a new project, delete it");
    }
    if (db.one<int>("PRAGMA application_id") != application_id) {
        support::refuse(path, " is another program's database; give --db a file of its own");
    }
    const auto version = db.one<std::size_t>("PRAGMA user_version").value();
    if (version > schema_steps.size()) {
        support::refuse(path, " has version ", version, ", and this server reads up to ", schema_steps.size(),
                        "; use a newer server");
    }
    return version;
}

void open_schema(Database& db, bool is_new) {
    const std::size_t version = is_new ? 0 : schema_version(db);
    db.connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
    SQLite::Transaction transaction(db.connection);
    for (std::size_t step = version; step < schema_steps.size(); ++step) {
        db.connection.exec(join(schema_steps.at(step), "; PRAGMA user_version = ", step + 1));
    }
    if (is_new) {
        db.connection.exec(join("PRAGMA application_id = ", application_id));
        db.run("INSERT INTO project (id, key) VALUES (1, ?)", random_text());
    }
    transaction.commit();
}

}  // namespace game
