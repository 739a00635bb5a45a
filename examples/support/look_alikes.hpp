#pragma once

#include <algorithm>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "support/dataset.hpp"

namespace support {

/// Says which class a draw from an item's unlisted mass is. Spread evenly over thousands of classes, that mass fills
/// quizzes with unrelated ones. Only drawn quizzes are changed, so the listed classes keep Wallenius' law exactly.
class LookAlikes {
public:
    using ClassId = crowdsage::ClassId;

    LookAlikes(const crowdsage::DistributionTable<Scalar>& table, std::size_t quiz_size)
        : table_(&table), quiz_size_(quiz_size) {
        std::vector<Weights> weights(table.classes());
        for (std::size_t item = 0; item < table.items(); ++item) {
            const auto row = table[static_cast<crowdsage::ItemId>(item)];
            const ClassId best = row.top().label;
            for (const auto& [label, probability] : row.listed()) {
                if (label != best && probability > 0) {
                    weights[index(best)][label] += probability;
                    weights[index(label)][best] += probability;
                }
            }
        }
        neighbours_.reserve(weights.size());
        for (const Weights& beside : weights) {
            neighbours_.push_back(strongest(beside));
        }
    }

    /// Replaces the choices that the item does not list, as far as the table shows look-alikes for it.
    void replace_unlisted(crowdsage::ItemId item, std::span<ClassId> choices, crowdsage::Random& random) {
        const auto listed = (*table_)[item].listed();
        for (ClassId& choice : choices) {
            if (std::ranges::any_of(listed, [&](const auto& entry) { return entry.label == choice; })) {
                continue;
            }
            List free = pool(item);
            std::erase_if(free, [&](const Weighted& other) {
                return other.label != choice && std::ranges::find(choices, other.label) != choices.end();
            });
            double left = total(free) * static_cast<double>(random() >> 11U) * 0x1p-53;
            for (auto other = free.begin(); other != free.end() && left >= 0; ++other) {
                choice = other->label;
                left -= other->weight;
            }
        }
    }

private:
    using Weights = std::map<ClassId, double>;
    struct Weighted {
        ClassId label;
        double weight;
    };
    using List = std::vector<Weighted>;

    static double total(const List& list) noexcept {
        double sum = 0;
        for (const Weighted& entry : list) {
            sum += entry.weight;
        }
        return sum;
    }

    [[nodiscard]] List strongest(const Weights& weights) const {
        List list;
        list.reserve(weights.size());
        for (const auto& [label, weight] : weights) {
            list.push_back({label, weight});
        }
        std::ranges::stable_sort(list, std::greater(), &Weighted::weight);
        list.resize(std::min(list.size(), 4 * quiz_size_));
        return list;
    }

    /// Shares each class's weight among its neighbours.
    void spread(const List& from, Weights& weights) const {
        for (const Weighted& source : from) {
            const List& beside = neighbours_[index(source.label)];
            const double sum = total(beside);
            for (const Weighted& neighbour : beside) {
                weights[neighbour.label] += source.weight * neighbour.weight / sum;
            }
        }
    }

    /// The unlisted neighbours of the item's classes and, while they are too few for a quiz, their neighbours.
    const List& pool(crowdsage::ItemId item) {
        constexpr int most_steps = 3;
        constexpr double fading = 0.1;
        const auto [place, fresh] = pools_.try_emplace(item);
        if (!fresh) {
            return place->second;
        }
        const auto listed = (*table_)[item].listed();
        List from;
        for (const auto& [label, probability] : listed) {
            if (probability > 0) {
                from.push_back({label, probability});
            }
        }
        Weights weights;
        for (int step = 0; step < most_steps && weights.size() < quiz_size_; ++step) {
            spread(from, weights);
            for (const auto& entry : listed) {
                weights.erase(entry.label);
            }
            from = strongest(weights);
            for (Weighted& entry : from) {
                entry.weight *= fading;
            }
        }
        return place->second = from;
    }

    const crowdsage::DistributionTable<Scalar>* table_;
    std::size_t quiz_size_;
    std::vector<List> neighbours_;  // By class: those that items list with it, one of the two being the best.
    std::map<crowdsage::ItemId, List> pools_;
};

}  // namespace support
