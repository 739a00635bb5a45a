#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "support/dataset.hpp"

namespace quiz {

using support::Scalar;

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
        const auto is_listed = [&](ClassId label) {
            return std::ranges::binary_search(listed, label, {}, &crowdsage::ClassProbability<Scalar>::label);
        };
        std::vector<ClassId> unlisted;
        std::ranges::remove_copy_if(choices, std::back_inserter(unlisted), is_listed);
        // The classes with the shortest exponential waits are a draw without replacement, by weight.
        List waits = unlisted.empty() ? List() : pool(item);
        for (Weighted& entry : waits) {
            entry.weight = -std::log1p(-static_cast<double>(random() >> 11U) * 0x1p-53) / entry.weight;
        }
        std::ranges::stable_sort(waits, {}, &Weighted::weight);
        std::set<ClassId> drawn;
        for (std::size_t i = 0; i < waits.size() + unlisted.size() && drawn.size() < unlisted.size(); ++i) {
            drawn.insert(i < waits.size() ? waits[i].label : unlisted[i - waits.size()]);
        }
        std::ranges::copy(drawn, unlisted.begin());
        for (ClassId& choice : choices) {
            if (!is_listed(choice)) {
                std::swap(unlisted[random() % unlisted.size()], unlisted.back());
                choice = unlisted.back();
                unlisted.pop_back();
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

    static double total(std::span<const Weighted> list) noexcept {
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

    /// Shares each class's weight among its neighbours, of which it takes no more than the `most` strongest.
    void spread(const List& from, std::size_t most, Weights& weights) const {
        for (const Weighted& source : from) {
            const List& all = neighbours_[index(source.label)];
            const std::span<const Weighted> beside(all.data(), std::min(all.size(), most));
            const double sum = total(beside);
            for (const Weighted& neighbour : beside) {
                weights[neighbour.label] += source.weight * neighbour.weight / sum;
            }
        }
    }

    /// The unlisted neighbours of the item's classes and, while they are too few for a quiz, their neighbours.
    const List& pool(crowdsage::ItemId item) {
        constexpr int most_steps = 3;
        constexpr std::size_t most_further = 64;  // Later steps start from up to a whole quiz of classes.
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
            spread(from, step == 0 ? table_->classes() : most_further, weights);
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

}  // namespace quiz
