#pragma once

#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/pooled/count_block.hpp>
#include <crowdsage/inference/detail/pooled/taxa/group_vote.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

// What no iteration changes of the votes that name groups. It lies in item order, and is empty if there are none.

namespace crowdsage::detail::pooled {

/// Where one such vote is.
struct GroupPlace {
    std::size_t position;    // Among the votes for groups.
    std::size_t vote;        // As in Ballot.
    std::size_t first_pair;  // In GroupArrays::sums.
};

template <class Scalar>
struct GroupArrays {
    std::vector<std::uint32_t> first_pairs;  // By item: that of its first vote.
    Buffer<GroupGiven<Scalar>> given;        // By vote.
    Buffer<GroupSums<Scalar>> sums;          // By vote, then candidate.

    GroupArrays() = default;
    explicit GroupArrays(const Layout& layout) {
        const Groups<GroupVote>& votes = layout.table.group_vote_table({});
        std::uint64_t pairs = 0;
        first_pairs.resize(votes.groups());
        for (std::size_t item = 0; item < votes.groups(); ++item) {
            first_pairs[item] = static_cast<std::uint32_t>(pairs);
            pairs += std::uint64_t{votes[item].size()} * layout.candidates[item].size();
        }
        check_count("pairs of a vote and a candidate class", pairs);
        given.resize(votes.values.size());
        sums.resize(static_cast<std::size_t>(pairs));
    }

    /// Calls visit(vote, place) for each of an item's.
    template <class Visit>
    void for_votes(const Layout& layout, std::size_t item, const Visit& visit) const {
        const std::span<const GroupVote> votes = layout.group_votes(item);
        for (std::size_t number = 0; number < votes.size(); ++number) {
            const std::size_t position = layout.table.group_vote_table({}).offsets[item] + number;
            visit(votes[number], GroupPlace{position, layout.table.size() + position,
                                            first_pairs[item] + number * layout.candidates[item].size()});
        }
    }

    [[nodiscard]] GroupVoteCounts<Scalar> vote_counts(const GroupPlace& place,
                                                      const CountBlock<Scalar>& counts) const noexcept {
        const GroupGiven<Scalar>& own = given[place.position];
        Origin origin = counts.origin(own.witness);
        origin.by_habit = own.base_rate;
        return {own, counts.totals(), origin, counts.group_factor()};
    }

    [[nodiscard]] GroupPairCounts<Scalar> pair_counts(const GroupPlace& place, const CountBlock<Scalar>& counts,
                                                      std::size_t slot) const noexcept {
        PairCounts<Scalar> pair;
        counts.read_pair(pair, [slot](const Scalar* plane) { return plane[slot]; });
        return {sums[place.first_pair + slot], pair.row, pair.siblings};
    }
};

}  // namespace crowdsage::detail::pooled
