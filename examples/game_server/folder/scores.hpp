#pragma once

// A file's probabilities under the project's ids.

#include <string>
#include <unordered_map>
#include <vector>

#include "game_server/common.hpp"
#include "support/text/unicode.hpp"

namespace game {

class Scores {
public:
    /// It borrows the data, all of whose classes must be among the species.
    Scores(const support::Dataset& data, const std::unordered_map<std::string, ClassId>& species) : data_(data) {
        for (std::size_t id = 0; id < data.classes.size(); ++id) {
            labels_.push_back(species.at(data.classes[id]));
        }
    }

    /// The classes that it lists for a picture, if any. They last until the next call.
    [[nodiscard]] std::span<const ClassProbability<Scalar>> operator[](const std::string& file) {
        row_.clear();
        if (const auto item = data_.items.find(support::normalise(file))) {
            for (const auto& [label, probability] : data_.evidence.priors()[ItemId{*item}].listed()) {
                row_.push_back({labels_[index(label)], probability});
            }
        }
        return row_;
    }

private:
    const support::Dataset& data_;
    std::vector<ClassId> labels_;  // By the file's id.
    std::vector<ClassProbability<Scalar>> row_;
};

}  // namespace game
