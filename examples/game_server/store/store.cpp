#include "game_server/store/store.hpp"

#include <sys/file.h>

#include <cstdlib>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include "game_server/store/backup.hpp"
#include "game_server/store/schema.hpp"

namespace game {
namespace {

/// The system frees the lock when the process ends, however that happens.
std::FILE* lock_beside(const std::string& database) {
    std::FILE* file = std::fopen((database + ".lock").c_str(), "a");
    if (file == nullptr) {
        support::refuse_with_errno(database, "write there");
    }
    if (flock(fileno(file), LOCK_EX | LOCK_NB) != 0) {
        static_cast<void>(std::fclose(file));
        support::refuse(database, " is in use by another server; stop that one first");
    }
    return file;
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
    struct Row {
        std::int64_t id;
        std::size_t bytes;
    };
    std::size_t bytes = 0;
    for (const Row& row : db.all<Row>("SELECT rowid, length(data) FROM log WHERE number <= ? LIMIT 500", number)) {
        if (bytes < most_bytes) {
            db.run("DELETE FROM log WHERE rowid = ?", row.id);
            bytes += row.bytes;
        }
    }
    return bytes > 0;
}

}  // namespace

Store::Store(const std::string& path) try
    : path_(fs::weakly_canonical(fs::absolute(path))),
      lock_file_(lock_beside(path_), std::fclose),
      project_(Project{Database(without_foreign_wal(path_), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)}) {
    open_schema(project_.db, is_new_);
    // A checkpoint holds the lock, so they are frequent and short.
    project_.db.connection.exec("PRAGMA journal_size_limit = 64000000; PRAGMA wal_autocheckpoint = 250");
    load();
} catch (const SQLite::Exception& error) {
    support::refuse(path, ": ", error.what());
}

void Store::load() {
    Database& db = project_.db;
    project_.campaign = Campaign<Scalar>();
    const auto snapshot = db.all<Record>("SELECT number, part, version, data FROM snapshot");
    const auto log = db.all<Record>("SELECT number, part, version, data FROM log");
    head_ = db.one<std::uint64_t>("SELECT head FROM project").value();
    log_bytes_ = bytes_of(log);
    snapshot_bytes_ = bytes_of(snapshot);
    if (head_ > 0) {
        project_.campaign = Campaign<Scalar>::restore(snapshot, log);
        if (project_.campaign.last_record() != head_) {
            support::refuse("the database's records end at ", project_.campaign.last_record(), ", and should at ",
                            head_, "; put a backup back");
        }
    }
}

Store::Tables::Tables(Store& store) : store_(store) {
    if (const std::lock_guard lock(store.lending_); !store.idle_.empty()) {
        own_.splice(own_.end(), store.idle_, store.idle_.begin());
    }
    if (own_.empty()) {
        // Every commit empties a reader's cache, so a large one would only take memory.
        own_.emplace_back(store.path_, SQLite::OPEN_READONLY).connection.exec("PRAGMA cache_size = 100");
    }
    own_.front().run("BEGIN");
}

Store::Tables::~Tables() {
    own_.front().connection.tryExec("END");
    const std::lock_guard lock(store_.lending_);
    store_.idle_.splice(store_.idle_.begin(), own_);
}

/// The campaign is ahead of the tables until the open batch is committed. A reader waits for that, since to commit
/// at once would cost a wait for the disk for nearly every writer. The next batch in turn waits for the reader to
/// start.
std::shared_lock<std::shared_mutex> Store::begin_reading(Database& db) {
    std::unique_lock lock(mutex_);
    if (batch_) {
        ++waiting_readers_;
        committed_.wait(lock, [this] { return !batch_; });
        if (--waiting_readers_ == 0) {
            committed_.notify_all();
        }
    }
    std::shared_lock reader(reading_);
    lock.unlock();
    static_cast<void>(db.one<int>("SELECT 1 FROM project"));  // The first query fixes the moment.
    return reader;
}

Child Store::fork(const std::function<void(const Send&)>& work) {
    const std::lock_guard lock(mutex_);
    if (batch_) {
        commit();
    }
    const std::lock_guard no_readers(reading_);
    return Child(work);
}

Json Store::on_copy(const std::function<Json(Campaign<Scalar>&)>& work) {
    const auto job = large_job();
    return Json::parse(fork([&](const Send& send) { send(work(project_.campaign).dump()); }).receive().value());
}

void Store::run(const std::function<void(Project&)>& work) {
    constexpr std::size_t largest_batch = 64;  // Keeps a batch's first writer from waiting for ever.
    ++waiting_;
    std::unique_lock lock(mutex_);
    committed_.wait(lock, [this] { return batch_ || waiting_readers_ == 0; });
    --waiting_;
    if (!batch_) {
        const std::lock_guard no_readers(reading_);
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

void Store::in_steps(const std::function<bool(Project&)>& step, std::chrono::milliseconds shortest_turn) {
    using Clock = std::chrono::steady_clock;
    for (bool more = true; more;) {
        const auto asked = Clock::now();
        auto admitted = asked;
        transact([&](Project& project) {
            admitted = Clock::now();
            const auto end = admitted + std::clamp<Clock::duration>(admitted - asked, shortest_turn, longest_turn);
            do {
                more = step(project);
            } while (more && Clock::now() < end);
        });
        if (more) {
            std::this_thread::sleep_for(Clock::now() - admitted);
        }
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
        support::tell(join("the server cannot go on: ", error.what()));
        std::_Exit(1);
    }
    batch_->failure = failure;
    std::exchange(batch_, nullptr)->over = true;
    committed_.notify_all();
}

bool Store::wants_snapshot() {
    constexpr std::size_t short_log = 4'000'000;
    // A byte of the log takes longer to restore than a byte of the snapshot.
    return transact([&](Project& project) {
        return log_bytes_ > std::max(short_log, snapshot_bytes_ / 4) ||
               project.db.one<std::uint64_t>("SELECT erased FROM project") != 0U;
    });
}

/// A crash between any two steps does no harm: restore() takes the newest snapshot that is whole, and passes over the
/// rest and over the log that it includes.
void Store::snapshot() {
    const auto job = large_job();
    const std::size_t replaced = transact([this](Project& /*project*/) { return log_bytes_; });
    Child child = fork([this](const Send& send) {
        for (Record& part : project_.campaign.snapshot()) {
            send(Json{part.number, part.part, part.version}.dump());
            send({reinterpret_cast<const char*>(part.data.data()), part.data.size()});
            part.data = Bytes();
        }
    });
    std::uint64_t number = 0;
    std::size_t bytes = 0;
    while (const std::optional<std::string> header = child.receive()) {
        const std::array<std::uint64_t, 3> key = Json::parse(*header);
        const std::string data = child.receive().value();
        const auto start = std::chrono::steady_clock::now();
        transact([&, blob = Bytes(data.begin(), data.end())](Project& project) {
            project.db.run("REPLACE INTO snapshot VALUES (?, ?, ?, ?)", key[0], key[1], key[2], blob);
        });
        std::this_thread::sleep_for(std::chrono::steady_clock::now() - start);
        number = key[0];
        bytes += data.size();
    }
    in_steps([&](Project& project) {
        return project.db.run(
                   "DELETE FROM snapshot WHERE rowid IN (SELECT rowid FROM snapshot WHERE number < ? LIMIT 1)",
                   number) > 0;
    });
    in_steps([&](Project& project) { return prune_some(project.db, number); });
    std::unique_lock lock(mutex_);
    log_bytes_ -= std::min(log_bytes_, replaced);
    snapshot_bytes_ = bytes;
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
    const bool done = project_.db.one<int>("PRAGMA wal_checkpoint(TRUNCATE)") == 0;
    project_.db.connection.setBusyTimeout(Database::patience_ms);
    return done;
}

void Store::close_and_exit() {
    const std::lock_guard lock(mutex_);
    checkpoint();
    std::_Exit(0);
}

}  // namespace game
