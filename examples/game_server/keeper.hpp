#pragma once

// The work that goes on beside the requests: new pictures, refits, the history and snapshots.

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "game_server/folder/intake.hpp"
#include "game_server/store/store.hpp"

namespace game {

/// Any thread may call it. It does one chore at a time.
class Keeper {
public:
    Keeper(Store& store, std::filesystem::path folder) : store_(store), folder_(std::move(folder)) {}

    Intake scan();
    ClassifierChange change_classifier(TrainedOn trained_on);
    /// Returns "none" if there was no new evidence, or else "incremental" or "full".
    const char* refit(bool full);
    void snapshot();

    /// Does whatever is due, with a rest of at least so many seconds between rounds.
    [[noreturn]] void keep(double rest);

    /// What the last scan noted, and the chores that are failing.
    [[nodiscard]] support::Notes warnings();
    /// Replaces a chore's, and prints them if they are new.
    void set_warnings(const std::string& chore, support::Notes notes);

private:
    void watch_folder();
    void note_progress();

    Store& store_;
    std::filesystem::path folder_;
    std::recursive_mutex busy_;
    std::string scanned_;  // The folder's stamp at the last scan,
    std::string seen_;     // and in the last round.
    std::mutex noting_;
    std::map<std::string, support::Notes> warnings_;
};

/// What the active players have done, together.
struct Totals {
    std::size_t players = 0;  // Who have answered or voted.
    std::size_t votes = 0;
    std::size_t quiz_answers = 0;

    explicit Totals(const Campaign<Scalar>& campaign);
};

}  // namespace game
