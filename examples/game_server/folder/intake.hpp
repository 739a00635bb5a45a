#pragma once

// Brings a project up to date with its data folder. Files are read without the lock. Run one at a time.

#include <cstddef>

#include "game_server/folder/catalogue.hpp"
#include "game_server/folder/descriptions.hpp"
#include "game_server/folder/recognise.hpp"
#include "game_server/folder/scores.hpp"

namespace game {

struct Intake {
    std::size_t species = 0;  // The numbers of new species, examples and items.
    std::size_t examples = 0;
    std::size_t items = 0;
    std::size_t waiting = 0;  // The pictures that the next scan will go on with.
    bool has_priors = false;
    std::vector<LeftOut> left_out{};
    support::Notes notes{};  // On how the CSV files were read.
};

/// Which items a retrained classifier has learned from.
enum class TrainedOn {
    nothing,
    settled,  // All that have a label.
    listed,   // The items in the folder's trained_on.csv.
};

struct ClassifierChange {
    std::size_t replaced = 0;
    std::size_t kept = 0;     // Items that keep their scores, since the classifier was trained on them.
    std::size_t lacking = 0;  // Items that keep their scores, since the file has none for them.
};

/// One look at the folder.
class Survey {
public:
    /// Reads and checks everything, so that a faulty file changes nothing.
    Survey(Store& store, Gallery& gallery, fs::path folder, Listing listing);

    /// Follows the folder's species, examples, items, taxonomy and descriptions, and gives scores to the items that
    /// have none.
    Intake apply();

    /// After apply(): takes priors.csv as the output of a new classifier.
    ClassifierChange load_classifier(TrainedOn trained_on);

private:
    void update_items();
    std::size_t add_items();
    void set_absent();

    Store& store_;
    fs::path folder_;
    Listing listing_;
    std::size_t waiting_;
    support::Dataset data_;
    Examples examples_;
    Catalogue catalogue_;
    Descriptions descriptions_;
    Observations observations_;
    Unmatched unmatched_;
    std::optional<Scores> scores_;  // Once the species have their ids.
};

}  // namespace game
