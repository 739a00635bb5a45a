#pragma once

#include <concepts>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <crowdsage/inference/result.hpp>
#include <span>
#include <vector>

namespace crowdsage {

/// How far one vote moved an item's winner against its runner-up.
struct VoteEffect {
    /// The vote, or one part of a hesitant one.
    Vote vote{};
    /// The vote's term in the log odds. Of votes that agree, the strongest counts in full and each further one less.
    double log_odds = 0;
};

/// How far a vote for a group moved an item's winner against its runner-up.
struct GroupVoteEffect {
    /// The vote for the group.
    GroupVote vote{};
    /// The vote's term in the log odds.
    double log_odds = 0;
};

/// Why an item has its label. Each effect is a natural logarithm of the odds of the winner against the runner-up, so
/// they add up to `log_odds`: 0.7 doubles the odds, 4.6 is 99 to 1, and a negative one favours the runner-up.
struct Explanation {
    /// The item's label: the known one, or else its likeliest class.
    ClassId winner = no_class;
    /// The likeliest other class. With only one class it is no_class, and every effect is 0.
    ClassId runner_up = no_class;
    /// The log odds in all. For a known label, they are what the other evidence says of it.
    double log_odds = 0;
    /// Whether the item has a classifier's probabilities.
    bool classified = false;
    /// The effect of the calibrated classifier, or without one of the class proportions.
    double prior = 0;
    /// The effect of each vote for a class, in the order given.
    std::vector<VoteEffect> votes{};
    /// What the calibration takes back for mistakes that all the evidence may share. It is mostly negative.
    double adjustment = 0;
    /// The item has votes and none names the winner. Such a label deserves a second look.
    bool nobody_voted_for_winner = false;
    /// The effect of each vote for a group, in the order given. Such a vote names all the classes in its group.
    std::vector<GroupVoteEffect> group_votes{};
};

/// Explains what PooledModel::rescore gives for the same arguments.
template <std::floating_point Scalar>
[[nodiscard]] Explanation explain(const PooledModel<Scalar>& model, ItemId item, const ItemEvidence<Scalar>& evidence);

/// Explains an item with votes for classes alone. `contexts` has one entry for each vote, or is empty.
template <std::floating_point Scalar>
[[nodiscard]] Explanation explain(const PooledModel<Scalar>& model, ItemId item, const DistributionView<Scalar>& prior,
                                  std::span<const Vote> votes, std::span<const VoteContext> contexts = {}) {
    return explain(model, item, ItemEvidence<Scalar>{.prior = prior, .votes = votes, .contexts = contexts});
}

/// Explains an item's label in the result of infer_pooled on this evidence. Linked accounts have one vote, under
/// the lowest of their ids. Any thread may call it.
template <std::floating_point Scalar>
[[nodiscard]] Explanation explain(const InferenceResult<Scalar>& result, const Evidence<Scalar>& evidence, ItemId item);

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/pooled/explanation_definitions.hpp>
#endif
