#pragma once

// Matching open items with annotators.

#include <algorithm>
#include <crowdsage/assignment/problem.hpp>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/success.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <iterator>
#include <span>
#include <type_traits>

namespace crowdsage {

/// Gives open items to annotators who are likely to get them right (section V of the paper). No limit is passed and
/// nobody gets an item that they have seen. The order of the two lists makes no difference.
template <class Scalar>
[[nodiscard]] AssignmentResult<Scalar> assign(std::type_identity_t<std::span<const OpenItem<Scalar>>> items,
                                              std::span<const AvailableAnnotator> annotators,
                                              const Skills<Scalar>& skills, const AssignmentOptions& options = {});

/// Gives open items, with probabilities from a table, to any of the annotators in `skills`. An item's voters count as
/// having seen it, and as covering it by their chances of success unless they named a group. Items beyond the table of
/// votes have no voters.
template <class Scalar>
[[nodiscard]] AssignmentResult<Scalar> assign(const DistributionTable<Scalar>& probabilities,
                                              std::span<const ItemId> open_items, const VoteTable& votes,
                                              const Skills<Scalar>& skills, const AssignmentOptions& options = {});

namespace detail {

/// Appends each voter of an item once, and returns those who named classes. The item may lie past the table.
template <class List>
std::span<const AnnotatorId> append_voters(const VoteTable& votes, ItemId item, List& voters) {
    if (index(item) >= votes.items()) {
        return {};
    }
    const std::size_t first = voters.size();
    for (const Vote& vote : votes[item]) {
        if (voters.size() == first || voters.back() != vote.annotator) {
            voters.push_back(vote.annotator);
        }
    }
    const std::size_t for_classes = voters.size() - first;
    std::ranges::transform(votes.group_votes(item), std::back_inserter(voters), &GroupVote::annotator);
    return std::span(voters).subspan(first, for_classes);
}

}  // namespace detail
}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/assignment/detail/assign_definitions.hpp>
#endif
