#pragma once

// The project under its lock, and its safety on disk. Start reading the server here.

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <type_traits>

#include "game_server/store/child.hpp"
#include "game_server/store/project.hpp"

namespace game {

/// One connection makes every commit and every checkpoint, and the others only read. Keep it so: up to SQLite 3.51.2,
/// a checkpoint beside another connection's commit can damage the database (sqlite.org/wal.html#walresetbug).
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

    /// How long work in steps goes on before it lets the players have the lock again.
    static constexpr std::chrono::milliseconds longest_turn{20};

    /// Repeats a step for as long as it returns true, in many transactions. A turn takes steps for as long as it has
    /// waited for the lock, from `shortest_turn` to longest_turn, so that the work ends even on a busy server. Then it
    /// rests for as long as the turn took, so that the players keep half of the lock's time and of the disk's.
    void in_steps(const std::function<bool(Project&)>& step, std::chrono::milliseconds shortest_turn = {});

    /// Calls change(project, entry) for each entry, in steps.
    void change_each(const auto& entries, const auto& change) {
        if (auto next = entries.begin(); next != entries.end()) {
            const auto step = [&](Project& project) {
                change(project, *next);
                return ++next != entries.end();
            };
            in_steps(step, longest_turn);
        }
    }

    /// The tables as they were at its first query. It keeps nobody waiting, however long it lasts.
    class Tables {
    public:
        explicit Tables(Store& store);
        Tables(const Tables&) = delete;
        Tables& operator=(const Tables&) = delete;
        ~Tables();

        operator Database&() { return own_.front(); }

    private:
        Store& store_;
        std::list<Database> own_;
    };
    [[nodiscard]] Tables tables() { return Tables(*this); }

    /// Runs work(view) beside other readers. Writers wait for it, so keep it short.
    auto read(const auto& work) {
        Tables own(*this);
        return read(own, work);
    }
    /// As read(work), with unused tables that go on showing the same moment afterwards.
    auto read(Tables& own, const auto& work) {
        const std::shared_lock lock = begin_reading(own);
        return work(View{own, project_.campaign, project_.absent});
    }

    /// Returns work(campaign) from a Child, for what would hold the lock too long or must not change the project.
    [[nodiscard]] Json on_copy(const std::function<Json(Campaign<Scalar>&)>& work);

    /// Hold it for any other work on the whole project, such as a fit. One such job at a time bounds the memory, and
    /// no Child starts while another thread is inside the campaign's model.
    [[nodiscard]] std::unique_lock<std::mutex> large_job() { return std::unique_lock(large_job_); }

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
    [[nodiscard]] std::shared_lock<std::shared_mutex> begin_reading(Database& db);
    [[nodiscard]] Child fork(const std::function<void(const Send&)>& work);
    void append();
    void commit();
    void undo(const std::string& failure);
    void load();
    bool checkpoint();

    std::string path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_file_;
    bool is_new_ = !fs::exists(path_);
    Project project_;

    std::mutex mutex_;           // A writer holds it for its work, and a reader only to enter.
    std::shared_mutex reading_;  // Readers share it. A writer waits until it is free.
    std::condition_variable committed_;
    std::atomic<std::size_t> waiting_ = 0;  // Writers, for the mutex.
    std::size_t waiting_readers_ = 0;       // For the open batch to end.
    std::shared_ptr<Batch> batch_;          // Null between transactions.
    std::uint64_t head_ = 0;                // The last change that is in the log.
    std::size_t log_bytes_ = 0;             // Since the snapshot.
    std::size_t snapshot_bytes_ = 0;
    std::mutex large_job_;
    std::mutex lending_;
    std::list<Database> idle_;  // Connections for Tables.
};

}  // namespace game
