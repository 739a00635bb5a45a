#pragma once

// The folder's species.csv: common names, and notes on how to tell each species from its look-alikes.

#include <map>
#include <string>
#include <unordered_map>

#include "game_server/store/taxa.hpp"

namespace game {

class Descriptions {
public:
    /// Reads the file, if there is one.
    Descriptions(const fs::path& folder, support::Notes& notes);

    /// Stores the file's rows in place of the earlier ones. A row whose species the project lacks gets a note.
    void apply(Database& db, const std::unordered_map<std::string, ClassId>& species, support::Notes& notes) const;

private:
    std::map<std::string, Description> by_name_;
};

}  // namespace game
