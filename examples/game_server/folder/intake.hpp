#pragma once

// Brings a project up to date with its data folder. Files are read without the lock. Run one call at a time.

#include <cstddef>
#include <filesystem>

#include "game_server/store/store.hpp"

namespace game {

/// The folder is not the one that the database was made for.
class WrongFolder : public support::InputError {
public:
    using support::InputError::InputError;
};

struct Intake {
    std::size_t species = 0;  // These three count what is new.
    std::size_t examples = 0;
    std::size_t items = 0;
    support::Notes notes{};
};

/// Adds new species, examples and items, follows taxonomy.csv, and gives priors to the items that have none.
Intake take_in(Store& store, const std::filesystem::path& folder);

/// Which items a retrained classifier has learned from.
enum class TrainedOn {
    nothing,
    settled,  // All that have a label.
    listed,   // Those in the folder's trained_on.csv.
};

struct ClassifierChange {
    std::size_t replaced = 0;
    std::size_t kept = 0;  // It was trained on these, so they keep the scores that they had.
};

/// Takes priors.csv as the output of a new classifier. Call take_in() first, so that its classes have ids.
ClassifierChange load_classifier(Store& store, const std::filesystem::path& folder, TrainedOn trained_on);

}  // namespace game
