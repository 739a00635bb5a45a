#pragma once

#include <algorithm>
#include <bit>
#include <crowdsage/core/random.hpp>
#include <crowdsage/inference/detail/pooled_arrays.hpp>
#include <crowdsage/inference/detail/pooled_tuning.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// The items on which the parameters are fitted. A dozen numbers need no more than some thousands of items, so the
/// cost of fitting them does not grow with the data. Known labels have a larger budget of their own.
template <class Scalar>
class PooledSample {
public:
    /// `budget` is about how many pairs of a vote and a candidate to take. The beliefs must still be the first guess.
    PooledSample(const PooledArrays<Scalar>& arrays, std::size_t budget)
        : words_((arrays.layout.sizes.items + 63) / 64) {
        choose(arrays, budget);
        cases_.resize(items_.size());
        for_cases(arrays, [&, tally = std::vector<double>(), guess = std::vector<Scalar>()](
                              std::size_t item, Case<Scalar>& entry) mutable {
            const auto labels = arrays.layout.candidates[item];
            entry.prior = arrays.prior(item);
            entry.known = arrays.state.items[item].known;
            entry.labels.assign(labels.begin(), labels.end());
            entry.votes.resize(arrays.layout.votes()[item].size());
            entry.pairs.resize(entry.votes.size() * labels.size());
            entry.set_lures();
            entry.answers.resize(labels.size());
            entry.items.resize(labels.size());
            entry.other_items = arrays.state.overall.informed_items - 1;
            arrays.without_item(item, true, tally, guess,
                                [&](std::size_t slot, const ClassAnswers& counts) { entry.answers[slot] = counts; });
        });
    }

    [[nodiscard]] bool has(ItemId item) const noexcept {
        return (words_[index(item) / 64].chosen & bit(index(item))) != 0;
    }

    /// The case of an item in the sample, for the sweep over annotators to fill.
    [[nodiscard]] Case<Scalar>& operator[](ItemId item) noexcept {
        const Word& word = words_[index(item) / 64];
        return cases_[word.before + static_cast<std::size_t>(std::popcount(word.chosen & (bit(index(item)) - 1)))];
    }

    /// The cases, with the classes' numbers of items brought up to date.
    [[nodiscard]] std::span<const Case<Scalar>> cases(const PooledArrays<Scalar>& arrays) {
        for_cases(arrays, [&](std::size_t item, Case<Scalar>& entry) {
            const std::size_t first = arrays.layout.candidates.offsets[item];
            for (std::size_t slot = 0; slot < entry.labels.size(); ++slot) {
                entry.items[slot] = arrays.state.classes[index(entry.labels[slot])].items.without(
                    arrays.slots[first + slot].belief, arrays.tempered[first + slot], entry.classified());
            }
        });
        return cases_;
    }

private:
    /// 64 items.
    struct Word {
        std::uint64_t chosen = 0;
        std::size_t before = 0;  // How many earlier items are chosen.
    };

    struct Costs {
        double known = 0;
        double others = 0;

        void operator+=(const Costs& more) { *this = {known + more.known, others + more.others}; }
    };

    [[nodiscard]] static std::uint64_t bit(std::size_t item) noexcept { return std::uint64_t{1} << (item % 64); }

    void choose(const PooledArrays<Scalar>& arrays, std::size_t budget) {
        constexpr std::size_t grain = 16384;  // Whole words.
        const Layout& layout = arrays.layout;
        const auto is_known = [&](std::size_t item) { return arrays.state.items[item].known != no_class; };
        const auto cost = [&](std::size_t item) {
            const auto votes = layout.votes()[item];
            const std::size_t pairs = std::max<std::size_t>(votes.size(), 1) * (layout.candidates[item].size() + 1);
            const bool useful = is_known(item) || arrays.state.items[item].checks(votes);
            return useful && pairs <= budget ? static_cast<double>(pairs) : 0;
        };
        const auto all = sum_ranges<Costs>(layout.sizes.items, grain, arrays.parallel,
                                           [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                               Costs sum;
                                               for (std::size_t item = begin; item < end; ++item) {
                                                   (is_known(item) ? sum.known : sum.others) += cost(item);
                                               }
                                               return sum;
                                           });
        arrays.parallel.for_ranges(
            layout.sizes.items, grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                for (std::size_t item = begin; item < end; ++item) {
                    const double draw = static_cast<double>(static_cast<std::int64_t>(mix(item) >> 11U)) * 0x1p-53;
                    if (draw * (is_known(item) ? all.known / 4 : all.others) < static_cast<double>(budget) &&
                        cost(item) > 0) {
                        words_[item / 64].chosen |= bit(item);
                    }
                }
            });
        for (std::size_t word = 0; word < words_.size(); ++word) {
            words_[word].before = items_.size();
            for (std::uint64_t left = words_[word].chosen; left != 0; left &= left - 1) {
                items_.push_back(static_cast<ItemId>(64 * word + static_cast<std::size_t>(std::countr_zero(left))));
            }
        }
    }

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

    std::vector<Word> words_;
    std::vector<ItemId> items_;
    std::vector<Case<Scalar>> cases_;
};

}  // namespace crowdsage::detail
