#pragma once

// The project under its lock, and its safety on disk. Start reading the server here.

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>

#include "game_server/store/project.hpp"

namespace game {

class Store {
public:
    /// Opens or creates the database. It is refused if another server has it.
    explicit Store(const std::string& path);

    /// Runs work(project) alone, and returns once what it did, and all that it saw, is on disk. Requests that arrive
    /// together share one commit, so the disk's speed does not limit their number.
    ///
    /// Check a request before you change anything. If work throws after a change, the change is undone by loading the
    /// campaign again, which is slow and fails the other requests of that commit.
    template <class Work>
    auto transact(const Work& work) {
        using Result = std::invoke_result_t<Work, Project&>;
        if constexpr (std::is_void_v<Result>) {
            run(work);
        } else {
            std::optional<Result> result;
            run([&](Project& project) { result.emplace(work(project)); });
            return std::move(*result);
        }
    }

    /// Repeats a transaction for as long as it returns true. It rests after each for as long as it took, so that the
    /// players keep half of the lock's time and of the disk's.
    void in_steps(const std::function<bool(Project&)>& step);

    /// A connection that reads what has been committed, without the lock.
    [[nodiscard]] Database reader() const { return {path_, SQLite::OPEN_READONLY}; }

    /// Calls read(campaign, db) with a copy of the project, for work that would hold the lock too long. The copy is
    /// restored from the database, so it keeps no player waiting. There is one at a time, to bound the memory.
    void with_copy(const std::function<void(const Campaign<Scalar>&, Database&)>& read);

    /// Whether the log has grown long, or holds someone who has been erased.
    [[nodiscard]] bool wants_snapshot();
    /// Replaces the log by a snapshot, in steps so short that requests pass between them. One call at a time.
    void snapshot();

    /// Leaves everything in the database's one file, and ends the process.
    [[noreturn]] void close_and_exit();

private:
    /// The requests of one transaction.
    struct Batch {
        std::size_t size = 0;
        bool over = false;
        std::string failure{};
    };

    void run(const std::function<void(Project&)>& work);
    void append();
    void commit();
    void undo(const std::string& failure);
    void load();
    bool checkpoint();

    std::string path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_file_;
    Project project_;

    std::mutex mutex_;
    std::condition_variable committed_;
    std::atomic<std::size_t> waiting_ = 0;  // For the mutex.
    std::shared_ptr<Batch> batch_;          // Null between transactions.
    std::uint64_t head_ = 0;                // The last change that is in the log.
    std::size_t log_bytes_ = 0;             // Since the snapshot.
    std::size_t snapshot_bytes_ = 0;
    std::mutex copying_;
};

}  // namespace game
