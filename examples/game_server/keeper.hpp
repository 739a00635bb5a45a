#pragma once

// The work that goes on beside the requests: new pictures, refits, the history and snapshots.

#include <map>
#include <mutex>
#include <string>

#include "game_server/folder/intake.hpp"

namespace game {

/// What the keeper's last chores found.
struct Upkeep {
    Intake intake{};
    std::string folder_fault{};  // Why the last scan failed, if it did.
    std::string store_fault{};   // Why the last refit or snapshot did.
};

/// Any thread may call it. It does one chore at a time.
class Keeper {
public:
    Keeper(Store& store, Gallery& gallery, fs::path folder);

    Intake scan();
    ClassifierChange change_classifier(TrainedOn trained_on);
    /// Returns "none" if there was no new evidence, or else "incremental" or "full".
    const char* refit(bool full);
    void snapshot();

    /// Does whatever is due, with a rest of at least so many seconds between rounds.
    [[noreturn]] void keep(double rest);

    [[nodiscard]] Upkeep state();
    /// Whether the pictures are missing just now, as when their disk is unplugged. It looks for a few of them.
    [[nodiscard]] bool folder_is_away();

private:
    using Clock = std::chrono::steady_clock;

    Intake scan(Listing listing, const std::function<void(Survey&)>& then);
    void watch_folder();
    void pick_witnesses();

    Store& store_;
    Gallery& gallery_;
    fs::path folder_;
    std::recursive_mutex busy_;
    std::uint64_t scanned_ = 0;  // The folder's stamp at the last scan that left nothing to do.
    std::uint64_t seen_ = 0;     // The folder's stamp at the last look.
    Clock::time_point next_look_;
    std::mutex noting_;  // For the rest.
    Upkeep state_;
    std::vector<File> witnesses_;
};

/// What the active players have done, together.
struct Totals {
    std::size_t players = 0;  // Who have answered or voted.
    std::size_t votes = 0;
    std::size_t quiz_answers = 0;

    explicit Totals(const Campaign<Scalar>& campaign);
};

/// Hands freed memory back to the system. Call it after work on the whole project.
void release_memory();

}  // namespace game
