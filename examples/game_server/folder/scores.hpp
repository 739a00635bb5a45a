#pragma once

// The rows of a CSV file that are about each observation.

#include <string>
#include <unordered_map>
#include <vector>

#include "game_server/folder/observations.hpp"

namespace game {

/// The items that a file names. It borrows the names.
class Mentions {
public:
    explicit Mentions(const support::Names& names);

    /// One of the file's items, and the photos that it stands for.
    struct Mention {
        ItemId id;
        std::span<const File* const> photos;
    };

    /// The one with the observation's name, or else those with its photos' names.
    [[nodiscard]] std::vector<Mention> of(const Observation& observation) const;

private:
    [[nodiscard]] std::optional<ItemId> find(const std::string& name) const;

    const support::Names& names_;
    std::unordered_map<std::string, ItemId> respelled_;  // By as_name(), where that differs.
};

/// The probabilities of priors.csv under the project's ids. A name's rows belong to the picture that had the name when
/// they were first read, and no picture that takes the name later gets them.
class Scores {
public:
    using Row = std::vector<ClassProbability<Scalar>>;

    /// Borrows the data, whose classes must all be species. Records which photo each new row is for.
    Scores(const support::Dataset& data, const std::unordered_map<std::string, ClassId>& species,
           const std::vector<Observation>& observations, Store& store);

    /// An observation's scores. With several photos, they are averaged.
    [[nodiscard]] Row operator[](const Observation& observation) const;

private:
    [[nodiscard]] Row row(ItemId id) const;

    const support::Dataset& data_;
    Mentions mentions_;
    std::vector<ClassId> labels_;        // By the file's class.
    std::vector<std::uint64_t> owners_;  // By the file's item, as Scored::picture.
};

}  // namespace game
