#pragma once

#include <algorithm>
#include <crowdsage/core/random.hpp>
#include <crowdsage/inference/detail/pooled_arrays.hpp>
#include <crowdsage/inference/detail/pooled_tuning.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// The items on which the parameters are fitted. A dozen numbers need no more than some thousands of items, so the
/// cost of fitting them does not grow with the data. Known labels have a budget of their own.
template <class Scalar>
class PooledSample {
public:
    /// `budget` is about how many pairs of a vote and a candidate to take.
    PooledSample(const PooledArrays<Scalar>& arrays, std::size_t budget) : chosen_(arrays.layout.sizes.items) {
        const Layout& layout = arrays.layout;
        const auto cost = [&](std::size_t item) -> std::size_t {
            const auto votes = layout.votes()[item];
            const bool useful = arrays.state.items[item].known != no_class || arrays.state.items[item].checks(votes);
            const std::size_t pairs = std::max<std::size_t>(votes.size(), 1) * (layout.candidates[item].size() + 1);
            return useful && pairs <= budget ? pairs : 0;
        };
        const auto is_known = [&](std::size_t item) { return arrays.state.items[item].known != no_class; };
        double known = 0;
        double others = 0;
        for (std::size_t item = 0; item < layout.sizes.items; ++item) {
            (is_known(item) ? known : others) += static_cast<double>(cost(item));
        }
        for (std::size_t item = 0; item < layout.sizes.items; ++item) {
            const double draw = static_cast<double>(mix(item) >> 11U) * 0x1p-53;
            if (draw * (is_known(item) ? known : others) < static_cast<double>(budget) && cost(item) > 0) {
                chosen_[item] = true;
                items_.push_back(static_cast<ItemId>(item));
            }
        }
        cases_.resize(items_.size());
        for_cases(arrays, [&, tally = std::vector<double>(), guess = std::vector<Scalar>()](
                              std::size_t item, Case<Scalar>& entry) mutable {
            const auto labels = layout.candidates[item];
            entry.prior = arrays.prior(item);
            entry.known = arrays.state.items[item].known;
            entry.labels.assign(labels.begin(), labels.end());
            entry.votes.resize(layout.votes()[item].size());
            entry.pairs.resize(entry.votes.size() * labels.size());
            entry.classes.resize(labels.size());
            entry.other_items = arrays.state.overall.informed_items - 1;
            arrays.without_item(item, tally, guess,
                                [&](std::size_t slot, const ClassCounts& counts) { entry.classes[slot] = counts; });
        });
    }

    /// The case that the sweep over annotators should fill for this item, or null.
    [[nodiscard]] Case<Scalar>* find(ItemId item) noexcept {
        return chosen_[index(item)]
                   ? &cases_[static_cast<std::size_t>(std::ranges::lower_bound(items_, item) - items_.begin())]
                   : nullptr;
    }

    /// The cases, with the classes' numbers of items brought up to date.
    [[nodiscard]] std::span<const Case<Scalar>> cases(const PooledArrays<Scalar>& arrays) {
        for_cases(arrays, [&](std::size_t item, Case<Scalar>& entry) {
            const std::size_t first = arrays.layout.candidates.offsets[item];
            for (std::size_t slot = 0; slot < entry.labels.size(); ++slot) {
                const ClassCounts& now = arrays.state.classes[index(entry.labels[slot])];
                ClassCounts& counts = entry.classes[slot];
                counts.items = now.items;
                counts.found = now.found;
                counts.predicted = now.predicted;
                counts.remove_item(arrays.slots[first + slot].belief, arrays.tempered[first + slot],
                                   entry.classified());
            }
        });
        return cases_;
    }

private:
    template <class Visit>
    void for_cases(const PooledArrays<Scalar>& arrays, const Visit& visit) {
        arrays.parallel.for_ranges(items_.size(), case_grain,
                                   [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                       Visit own = visit;
                                       for (std::size_t position = begin; position < end; ++position) {
                                           own(index(items_[position]), cases_[position]);
                                       }
                                   });
    }

    std::vector<bool> chosen_;
    std::vector<ItemId> items_;
    std::vector<Case<Scalar>> cases_;
};

}  // namespace crowdsage::detail
