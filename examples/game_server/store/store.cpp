#include "game_server/store/store.hpp"

#include <sys/file.h>

#include <cstdlib>
#include <exception>
#include <filesystem>
#include <thread>
#include <utility>
#include <vector>

#include "game_server/store/schema.hpp"

namespace game {
namespace {

/// The commit that fills so many pages of SQLite's write-ahead log copies them to the database, under the lock.
/// in_steps() does that aside, and raises the limit so that a large step of its own does not reach it.
constexpr int usual_wal_pages = 8000;
constexpr int busy_wal_pages = 14'000;

/// The system frees the lock when the process ends, however that happens.
std::FILE* lock_beside(const std::string& database) {
    std::FILE* file = std::fopen((database + ".lock").c_str(), "a");
    if (file == nullptr) {
        support::refuse_with_errno(database, "write there");
    }
    if (flock(fileno(file), LOCK_EX | LOCK_NB) != 0) {
        static_cast<void>(std::fclose(file));
        support::refuse(database, " is in use by another game_server; stop that one first");
    }
    return file;
}

std::vector<Record> read_records(Database& db, const char* sql) {
    std::vector<Record> records;
    db.each(sql, [&](SQLite::Statement& row) {
        const SQLite::Column data = row.getColumn(3);
        const auto* bytes = static_cast<const std::uint8_t*>(data.getBlob());
        records.push_back({static_cast<std::uint64_t>(row.getColumn(0).getInt64()),
                           row.getColumn(1).getUInt(),
                           row.getColumn(2).getUInt(),
                           {bytes, bytes + data.getBytes()}});
    });
    return records;
}

std::size_t bytes_of(const std::vector<Record>& records) {
    std::size_t bytes = 0;
    for (const Record& record : records) {
        bytes += record.data.size();
    }
    return bytes;
}

/// Deletes a few milliseconds' worth of the log up to a number, and returns whether there was any.
bool prune_some(Database& db, std::uint64_t number) {
    constexpr std::size_t most_bytes = 500'000;
    std::size_t bytes = 0;
    for (const Json& row :
         db.rows("SELECT rowid, length(data) AS bytes FROM log WHERE number <= ? LIMIT 500", number)) {
        if (bytes < most_bytes) {
            db.run("DELETE FROM log WHERE rowid = ?", row["rowid"].get<std::int64_t>());
            bytes += row["bytes"].get<std::size_t>();
        }
    }
    return bytes > 0;
}

struct Stored {
    std::uint64_t head;
    std::vector<Record> snapshot;
    std::vector<Record> log;

    explicit Stored(Database& db)
        : head(db.value("SELECT head FROM project")),
          snapshot(read_records(db, "SELECT number, part, version, data FROM snapshot")),
          log(read_records(db, "SELECT number, part, version, data FROM log")) {}

    [[nodiscard]] Campaign<Scalar> restore() const {
        auto campaign = Campaign<Scalar>::restore(snapshot, log);
        if (campaign.last_record() != head) {
            support::refuse("the database's records end at ", campaign.last_record(), ", and should at ", head,
                            "; put a backup back");
        }
        return campaign;
    }
};

}  // namespace

Store::Store(const std::string& path) try
    : path_(std::filesystem::weakly_canonical(std::filesystem::absolute(path))),
      lock_file_(lock_beside(path_), std::fclose),
      project_(Project{Database(path_, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)}) {
    open_schema(project_.db);
    project_.db.connection.exec(
        join("PRAGMA journal_size_limit = 64000000; PRAGMA wal_autocheckpoint = ", usual_wal_pages));
    load();
} catch (const SQLite::Exception& error) {
    support::refuse(path, ": ", error.what());
}

void Store::load() {
    const Stored stored(project_.db);
    project_.campaign = stored.head > 0 ? stored.restore() : Campaign<Scalar>();
    head_ = stored.head;
    log_bytes_ = bytes_of(stored.log);
    snapshot_bytes_ = bytes_of(stored.snapshot);
}

void Store::run(const std::function<void(Project&)>& work) {
    constexpr std::size_t largest_batch = 64;  // So that the first of them does not wait for ever.
    ++waiting_;
    std::unique_lock lock(mutex_);
    --waiting_;
    if (!batch_) {
        project_.db.run("BEGIN IMMEDIATE");
        batch_ = std::make_shared<Batch>();
    }
    const std::shared_ptr<Batch> batch = batch_;
    const auto changes = [this] {
        return std::pair(project_.db.connection.getTotalChanges(), project_.campaign.last_record());
    };
    const auto before = changes();
    std::exception_ptr refusal;
    try {
        work(project_);
        append();
    } catch (const SQLite::Exception& error) {
        undo(error.what());
    } catch (const std::bad_alloc&) {
        undo("out of memory");
    } catch (const std::exception& error) {
        refusal = std::current_exception();
        if (changes() != before) {
            undo(error.what());
        }
    }
    if (!batch->over && (waiting_ == 0 || ++batch->size >= largest_batch)) {
        commit();  // The last to come commits for all.
    }
    committed_.wait(lock, [&] { return batch->over; });
    if (refusal) {
        std::rethrow_exception(refusal);
    }
    if (!batch->failure.empty()) {
        deny(503, "the server could not store this (", batch->failure, "); nothing was changed, so try again");
    }
}

void Store::in_steps(const std::function<bool(Project&)>& step) {
    Database aside(path_, SQLite::OPEN_READWRITE);
    for (bool more = true; more;) {
        const auto start = std::chrono::steady_clock::now();
        transact([&](Project& project) {
            more = step(project);
            project.db.connection.exec(join("PRAGMA wal_autocheckpoint = ", more ? busy_wal_pages : usual_wal_pages));
        });
        const auto took = std::chrono::steady_clock::now() - start;
        aside.connection.tryExec("PRAGMA wal_checkpoint");
        std::this_thread::sleep_until(start + 2 * took);
    }
}

void Store::append() {
    for (const Record& record : project_.campaign.take_records()) {
        project_.db.run("INSERT INTO log VALUES (?, ?, ?, ?)", record.number, record.part, record.version, record.data);
        log_bytes_ += record.data.size();
    }
}

void Store::commit() {
    try {
        const std::uint64_t last = project_.campaign.last_record();
        if (last != head_ && project_.db.run("UPDATE project SET head = ? WHERE head = ?", last, head_) != 1) {
            throw SQLite::Exception("another program has written to the log");
        }
        project_.db.run("COMMIT");
        head_ = last;
    } catch (const SQLite::Exception& error) {
        undo(error.what());
        return;
    }
    std::exchange(batch_, nullptr)->over = true;
    committed_.notify_all();
}

/// The campaign is ahead of the database, and cannot step back, so it is read again.
void Store::undo(const std::string& failure) {
    support::tell(join("error: ", failure, "; going back to the last commit"));
    project_.db.connection.tryExec("ROLLBACK");  // After some errors, SQLite has done so already.
    try {
        load();
    } catch (const std::exception& error) {
        support::tell(join("game_server: cannot go on: ", error.what()));
        std::_Exit(1);
    }
    batch_->failure = failure;
    std::exchange(batch_, nullptr)->over = true;
    committed_.notify_all();
}

void Store::with_copy(const std::function<void(const Campaign<Scalar>&, Database&)>& read) {
    const std::lock_guard lock(copying_);
    Database db = reader();
    const SQLite::Transaction one_moment(db.connection);
    const Campaign<Scalar> campaign = Stored(db).restore();
    read(campaign, db);
}

bool Store::wants_snapshot() {
    constexpr std::size_t short_log = 4'000'000;
    // A byte of the log takes longer to restore than a byte of the snapshot.
    return transact([&](Project& project) {
        return log_bytes_ > std::max(short_log, snapshot_bytes_ / 4) ||
               project.db.value("SELECT erased FROM project") != 0;
    });
}

/// A crash between any two steps does no harm: restore() takes the newest snapshot that is whole, and passes over the
/// rest and over the log that it includes.
void Store::snapshot() {
    const std::size_t replaced = transact([this](Project& /*project*/) { return log_bytes_; });
    std::vector<Record> parts;
    with_copy([&](const Campaign<Scalar>& copy, Database& /*db*/) { parts = copy.snapshot(); });
    const std::uint64_t number = parts.front().number;
    in_steps([&, part = parts.begin()](Project& project) mutable {
        project.db.run("REPLACE INTO snapshot VALUES (?, ?, ?, ?)", number, part->part, part->version, part->data);
        return ++part != parts.end();
    });
    in_steps([&](Project& project) {
        return project.db.run(
                   "DELETE FROM snapshot WHERE rowid IN (SELECT rowid FROM snapshot WHERE number < ? LIMIT 1)",
                   number) > 0;
    });
    in_steps([&](Project& project) { return prune_some(project.db, number); });
    std::unique_lock lock(mutex_);
    log_bytes_ -= std::min(log_bytes_, replaced);
    snapshot_bytes_ = bytes_of(parts);
    if (checkpoint()) {
        lock.unlock();
        transact([&](Project& project) { project.db.run("UPDATE project SET erased = 0 WHERE erased <= ?", number); });
    }
}

/// Empties the write-ahead log, which has copies of deleted rows. Returns false if a reader is in the way.
bool Store::checkpoint() {
    if (batch_) {
        commit();
    }
    project_.db.connection.setBusyTimeout(0);
    const bool done = project_.db.value("PRAGMA wal_checkpoint(TRUNCATE)") == 0;
    project_.db.connection.setBusyTimeout(Database::patience_ms);
    return done;
}

void Store::close_and_exit() {
    const std::lock_guard lock(mutex_);
    checkpoint();
    std::_Exit(0);
}

}  // namespace game
