#pragma once

#include <algorithm>
#include <crowdsage/core/taxon_probability.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/item_evidence.hpp>
#include <cstddef>
#include <span>
#include <vector>

// Checks an item that a caller hands to a fitted model.
namespace crowdsage::detail::pooled {

/// A repeated vote is not new evidence, so no annotator's parts may weigh more than one vote.
inline void check_one_vote_each(std::span<const Vote> votes, std::span<const GroupVote> group_votes) {
    std::vector<Vote> sorted;
    if (!group_votes.empty() || !std::ranges::is_sorted(votes, {}, &Vote::annotator)) {
        sorted.assign(votes.begin(), votes.end());
        for (const GroupVote& vote : group_votes) {
            sorted.push_back({.annotator = vote.annotator});
        }
        std::ranges::sort(sorted, {}, &Vote::annotator);
        votes = sorted;
    }
    double weight = 0;
    for (std::size_t position = 0; position < votes.size(); ++position) {
        const bool same = position > 0 && votes[position].annotator == votes[position - 1].annotator;
        weight = votes[position].weight + (same ? weight : 0);
        if (weight > 1.001) {  // The parts of a hesitant vote are rounded.
            fail("annotator ", votes[position].annotator, " has votes that weigh ", weight, "; each may have one vote");
        }
    }
}

/// A shard's model has an annotator's counts in full only if they voted on that shard.
inline void check_voter_of_shard(const Model& model, ItemId item, AnnotatorId voter) {
    check_whole(model.shards > 1 &&
                    !std::ranges::binary_search(model.contribution(item).votes, model.accounts.linked.leader(voter), {},
                                                &VoteRecord::annotator),
                "scoring a vote that the item did not have in the fit");
}

/// Returns the evidence with a taxonomy: its own, or else the model's.
template <class Scalar>
[[nodiscard]] ItemEvidence<Scalar> checked_item(const Model& model, ItemId item, ItemEvidence<Scalar> given) {
    const std::size_t classes = given.prior.classes();
    check_range("the prior's number of classes", classes, std::max<std::size_t>(model.sizes.classes, 1), max_count);
    given.taxonomy = given.taxonomy != nullptr ? given.taxonomy : &model.taxonomy;
    check_taxonomy_fits(*given.taxonomy, classes);
    if (given.known_group != no_group) {
        check_group("the known group", given.known_group, *given.taxonomy);
    }
    for (const Vote& vote : given.votes) {
        check_id("the vote's label", vote.label, classes);
        check_positive("the vote's weight", vote.weight);
        check_probability("the vote's weight", vote.weight);
        check_voter_of_shard(model, item, vote.annotator);
    }
    for (const GroupVote& vote : given.group_votes) {
        check_group_vote(vote, classes, *given.taxonomy);
        check_voter_of_shard(model, item, vote.annotator);
    }
    check_one_vote_each(given.votes, given.group_votes);
    if (!given.contexts.empty() && given.contexts.size() != given.votes.size()) {
        fail("there are ", given.contexts.size(), " contexts for ", given.votes.size(),
             " votes; there must be one for each, or none");
    }
    for (std::size_t position = 0; position < given.contexts.size(); ++position) {
        check_context(given.contexts[position], {&given.votes[position].label, 1}, classes);
    }
    return given;
}

}  // namespace crowdsage::detail::pooled
