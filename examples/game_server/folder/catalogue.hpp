#pragma once

// The project's species and groups by name, and how a data folder changes them.

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "game_server/folder/examples.hpp"

namespace game {

class Catalogue {
public:
    /// Finds the folder's new and renamed species, and refuses names that look like mistakes, since a species is added
    /// for good.
    Catalogue(Store& store, const Listing& listing, const Examples& examples, const support::Dataset& data);

    /// Renames and adds the species, and returns how many were new.
    std::size_t add_species(Project& project);
    /// After add_species(), gives each taxon the parent that the file does. A species without a row keeps its own.
    void follow_taxonomy(Project& project, const support::Dataset& data);

    /// Also by their old names, which the CSV files may go on using.
    [[nodiscard]] const std::unordered_map<std::string, ClassId>& species() const { return species_; }
    /// The number of species, new ones included.
    [[nodiscard]] std::size_t size() const { return stored_ + new_species_.size(); }

private:
    void check_spelling(const support::Dataset& data) const;
    void check_ranks(Store& store, const support::Dataset& data) const;

    std::unordered_map<std::string, ClassId> species_;
    std::unordered_map<std::string, GroupId> groups_;
    std::size_t stored_ = 0;
    std::map<std::string, ClassId> renamed_;
    std::set<std::string> new_species_;
    std::vector<std::string> untaught_;  // The new species that only the CSV files name.
};

}  // namespace game
