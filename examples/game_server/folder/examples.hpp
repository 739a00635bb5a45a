#pragma once

// The project's examples, and the folders that they are in now.

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "game_server/folder/listing.hpp"

namespace game {

class Examples {
public:
    /// Adds copies to the listing's `left_out`, and pictures that two species claim.
    Examples(Listing& listing, Database& db);

    /// By the name of a folder that is no species yet, the species that it is a new name for: one whose own folder is
    /// gone, and most of whose examples it has.
    [[nodiscard]] std::map<std::string, ClassId> renamed(const std::unordered_map<std::string, ClassId>& species) const;

    /// Makes the project's examples those of the folder, and returns how many are new. Each is either a reference
    /// picture or a question, never both, since a picture that is shown with its name would give the answer away.
    std::size_t apply(Store& store, const std::unordered_map<std::string, ClassId>& species) const;

private:
    struct Known {
        Example example;
        const File* file;  // Null if it is gone.
    };

    const Listing& listing_;
    std::vector<Known> known_;
    std::vector<const File*> new_;
};

}  // namespace game
