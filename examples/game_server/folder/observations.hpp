#pragma once

// The folder's photos, joined into the things to identify.

#include <set>
#include <string>
#include <vector>

#include "game_server/folder/listing.hpp"

namespace game {

struct Observation {
    std::string name;
    std::vector<const File*> photos;  // At least one.

    // What recognise() finds in the database:
    ItemId item = no_item;
    std::string first_photos{};  // As in Item.
    bool is_stored = false;      // Whether its row in the database is up to date.

    /// Whether it is a photo that observations.csv does not name.
    [[nodiscard]] bool is_lone() const { return photos.size() == 1 && name == name_of(*photos.front()); }
    [[nodiscard]] Item row() const;
};

struct Observations {
    std::vector<Observation> all;      // In the order of their names.
    bool has_file = false;             // There is an observations.csv.
    std::set<std::string> incomplete;  // The names in it that have a row for a file which is not there.

    /// Each sound photo under items/ is an observation, unless observations.csv joins it with others. One with a photo
    /// that has yet to be read is left for later.
    Observations(const fs::path& folder, Listing& listing, support::Notes& notes);
};

}  // namespace game
