#pragma once

#include <algorithm>
#include <bit>
#include <crowdsage/core/random.hpp>
#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/case.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/shards/mail.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

// The items on which the parameters are fitted. A dozen numbers need no more than some thousands of items, so the cost
// of fitting them does not grow with the data.

namespace crowdsage::detail::pooled {

template <class Scalar>
class Sample {
public:
    /// `budget` is about how many pairs of a vote and a slot to take. The arrays must outlive the sample.
    Sample(const Arrays<Scalar>& arrays, std::size_t budget)
        : arrays_(arrays), chosen_((arrays.items() + word_items - 1) / word_items) {
        choose(budget);
        cases_.resize(items_.size());
        for_cases([&](std::size_t item, Case<Scalar>& entry) {
            const auto labels = arrays.layout.candidates[item];
            entry =
                Case<Scalar>(arrays.prior(item), {labels.begin(), labels.end()}, arrays.model, arrays.model.taxonomy);
            entry.known = arrays.model.facts[item].known;
            entry.suspicion.calibrated = arrays.model.facts[item].calibrated;
            entry.votes.resize(arrays.votes(item).size());
            entry.pairs.resize(entry.votes.size() * labels.size());
            entry.known_group = arrays.known_group(item);
            entry.group_votes.resize(arrays.layout.group_votes(item).size());
            entry.group_pairs.resize(entry.group_votes.size() * labels.size());
        });
        known_ = arrays.team.shards.sum(std::uint64_t{count_known<Scalar>(cases_)});
    }

    [[nodiscard]] bool has(std::size_t item) const noexcept { return (chosen_[item / word_items] & bit(item)) != 0; }

    /// How many of its items have a known label, on all shards.
    [[nodiscard]] std::uint64_t known() const noexcept { return known_; }

    /// Fills in the cases' votes and pairs from a CountBlock for each, under its Ballot::vote.
    void take_blocks(Letters<std::uint32_t, Scalar> blocks) {
        std::vector<std::uint32_t> order(blocks.heads.size());
        std::iota(order.begin(), order.end(), 0);
        const auto vote_of = [&](std::uint32_t position) { return std::size_t{blocks.heads[position]}; };
        std::ranges::sort(order, {}, vote_of);
        const Layout& layout = arrays_.layout;
        for_cases([&](std::size_t item, Case<Scalar>& entry) {
            const std::size_t slots = entry.labels.size();
            const auto block_of = [&](std::size_t vote) {
                const std::uint32_t position = *std::ranges::lower_bound(order, vote, {}, vote_of);
                return CountBlock<Scalar>(arrays_.format, blocks.entries[position].data(), slots);
            };
            entry.votes.clear();
            entry.pairs.clear();
            for (std::size_t vote = layout.votes().offsets[item]; vote < layout.votes().offsets[item + 1]; ++vote) {
                const CountBlock<Scalar> block = block_of(vote);
                entry.votes.push_back(arrays_.vote_counts(item, vote, block));
                for (std::size_t slot = 0; slot < slots; ++slot) {
                    entry.pairs.push_back(arrays_.template pair_counts<Scalar>(
                        arrays_.run(item, vote), block, [slot](const Scalar* plane) { return plane[slot]; }));
                }
            }
            entry.group_votes.clear();
            entry.group_pairs.clear();
            arrays_.groups.for_votes(layout, item, [&](const GroupVote& /*vote*/, const GroupPlace& place) {
                const CountBlock<Scalar> block = block_of(place.vote);
                entry.group_votes.push_back(arrays_.groups.vote_counts(place, block));
                for (std::size_t slot = 0; slot < slots; ++slot) {
                    entry.group_pairs.push_back(arrays_.groups.pair_counts(place, block, slot));
                }
            });
        });
    }

    /// The cases, with the crowd's counts brought up to date.
    [[nodiscard]] std::span<const Case<Scalar>> cases() {
        for_cases([&](std::size_t item, Case<Scalar>& entry) {
            entry.set_crowd(arrays_.model, arrays_.contribution(item));
            entry.caution = arrays_.model.caution(entry.prior, entry.suspicion.calibrated, arrays_.votes(item),
                                                  arrays_.layout.group_votes(item));
        });
        return cases_;
    }

private:
    static constexpr std::size_t word_items = 64;

    /// In pairs, so their sums are exact. Items with a known label have a budget of their own.
    struct Costs {
        double known = 0;
        double others = 0;

        void operator+=(const Costs& more) { *this = {known + more.known, others + more.others}; }
    };

    [[nodiscard]] static std::uint64_t bit(std::size_t item) noexcept {
        return std::uint64_t{1} << (item % word_items);
    }

    /// A number from 0 to 1 that looks random and is always the same for an item, on whichever shard.
    [[nodiscard]] double draw(std::size_t item) const noexcept {
        constexpr unsigned digits = std::numeric_limits<double>::digits;  // As many bits as a double holds exactly.
        return static_cast<double>(static_cast<std::int64_t>(mix(arrays_.layout.first_item + item) >> (64 - digits))) /
               static_cast<double>(std::uint64_t{1} << digits);
    }

    void choose(std::size_t budget) {
        constexpr std::size_t grain = 256 * word_items;  // No two workers write one word.
        const auto is_known = [&](std::size_t item) { return arrays_.model.facts[item].known != no_class; };
        const auto cost = [&](std::size_t item) {  // 0 for an item that is never taken.
            const auto votes = arrays_.votes(item);
            const double pairs =
                static_cast<double>(std::max<std::size_t>(votes.size() + arrays_.layout.group_votes(item).size(), 1)) *
                static_cast<double>(arrays_.layout.candidates[item].size() + 1);
            const bool useful =
                is_known(item) || arrays_.model.facts[item].checks(votes) || arrays_.checks_groups(item);
            return useful && pairs <= static_cast<double>(budget) ? pairs : 0;
        };
        const auto all = sum_items<Costs>(arrays_.items(), arrays_.team,
                                          [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                              Costs sum;
                                              for (std::size_t item = begin; item < end; ++item) {
                                                  (is_known(item) ? sum.known : sum.others) += cost(item);
                                              }
                                              return sum;
                                          });
        arrays_.team.for_ranges(
            arrays_.items(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                for (std::size_t item = begin; item < end; ++item) {
                    const double demand = is_known(item) ? all.known / known_budget_factor : all.others;
                    if (draw(item) * demand < static_cast<double>(budget) && cost(item) > 0) {
                        chosen_[item / word_items] |= bit(item);
                    }
                }
            });
        for (std::size_t word = 0; word < chosen_.size(); ++word) {
            for (std::uint64_t left = chosen_[word]; left != 0; left &= left - 1) {
                items_.push_back(word_items * word + static_cast<std::size_t>(std::countr_zero(left)));
            }
        }
    }

    template <class Visit>
    void for_cases(const Visit& visit) {
        arrays_.team.for_ranges(items_.size(), case_grain,
                                [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                    for (std::size_t position = begin; position < end; ++position) {
                                        visit(items_[position], cases_[position]);
                                    }
                                });
    }

    const Arrays<Scalar>& arrays_;
    std::vector<std::uint64_t> chosen_;  // A bit for each item.
    std::uint64_t known_ = 0;
    std::vector<std::size_t> items_;
    std::vector<Case<Scalar>> cases_;
};

}  // namespace crowdsage::detail::pooled
