#pragma once

// The project's species and groups by name, and how a data folder changes them.

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "game_server/folder/pictures.hpp"
#include "game_server/store/store.hpp"

namespace game {

class Catalogue {
public:
    explicit Catalogue(Database& db);

    /// Finds the folder's new species, and refuses names that look like mistakes, since a species is added for good.
    void check(Store& store, const Pictures& pictures, const support::Dataset& data);
    /// Adds them, and returns how many they were.
    std::size_t add_species(Project& project);
    /// Then gives each group and species the parent that the file does. A species without a row keeps its own.
    void follow_taxonomy(Project& project, const support::Dataset& data);

    [[nodiscard]] const std::unordered_map<std::string, ClassId>& species() const { return species_; }
    /// The number of species, new ones included.
    [[nodiscard]] std::size_t size() const { return species_.size() + new_species_.size(); }
    /// The new species that only the CSV files name.
    [[nodiscard]] const std::vector<std::string>& untaught() const { return untaught_; }

private:
    void check_spelling(const support::Dataset& data) const;
    void check_ranks(Store& store, const support::Dataset& data) const;

    std::unordered_map<std::string, ClassId> species_;
    std::unordered_map<std::string, GroupId> groups_;
    std::set<std::string> new_species_;
    std::vector<std::string> untaught_;
};

}  // namespace game
