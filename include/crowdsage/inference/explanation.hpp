#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace crowdsage {

/// How far one vote moved an item's winner against its runner-up.
struct VoteEffect {
    Vote vote{};
    /// After the discount for the annotator's inattention and for correlated votes.
    double log_odds = 0;
};

/// Why an item has its label. Each effect is a natural logarithm of the odds of the winner against the runner-up, so
/// they add up to `log_odds`: 0.7 doubles the odds, 4.6 is 99 to 1, and a negative one favours the runner-up.
struct Explanation {
    ClassId winner = no_class;
    /// no_class when there is only one class, and then every effect is 0.
    ClassId runner_up = no_class;
    /// The odds in all. For a known label, they are what the other evidence says of it.
    double log_odds = 0;
    /// Whether the item has a classifier's probabilities.
    bool classified = false;
    /// The effect of the calibrated classifier, or without one of the class proportions.
    double prior = 0;
    /// One for each vote, in the order given.
    std::vector<VoteEffect> votes{};
    /// What is left: the allowance for shared errors, the rule that unanimous voters win, and rounding.
    double adjustment = 0;
    /// The item has votes and none names the winner. Such a label deserves a second look.
    bool nobody_voted_for_winner = false;
};

namespace detail {

template <class Scalar>
Explanation explain_case(const PooledModel<Scalar>& model, const Case<Scalar>& item, std::span<const Vote> votes,
                         const DistributionView<Scalar>& posterior, std::optional<ClassId> known) {
    const Decision<Scalar> decision = decide(posterior, known);
    Explanation result{
        .winner = decision.label, .runner_up = decision.runner_up.label, .classified = item.classified()};
    result.nobody_voted_for_winner =
        !votes.empty() && std::ranges::find(votes, result.winner, &Vote::label) == votes.end();
    for (const Vote& vote : votes) {
        result.votes.push_back({vote});
    }
    if (result.runner_up == no_class) {
        return result;
    }
    const auto log_ratio = [](double a, double b) { return std::log(std::max(a, 1e-45) / std::max(b, 1e-45)); };
    const PooledParameters& parameters = model.parameters();
    const std::size_t winner = slot_of(item.labels, result.winner);
    const std::size_t runner_up = slot_of(item.labels, result.runner_up);
    const double exponent = discount(item.vote_weight(), item.classified(), parameters);
    CaseScorer<Scalar> scorer(model.state({}).overall);
    const std::span<double> prior = scorer.final_prior(item, parameters);
    discount_prior(prior, exponent, item.classified(), item.prior.classes());
    prior.back() /= std::max(static_cast<double>(item.prior.classes() - item.labels.size()), 1.0);
    result.prior = log_ratio(prior[winner], prior[runner_up]);
    result.log_odds = log_ratio(posterior[result.winner], posterior[result.runner_up]);
    result.adjustment = result.log_odds - result.prior;
    auto effect = result.votes.begin();
    scorer.for_votes(item, parameters, [&](const VoteCounts& vote, const auto& probability) {
        const auto under = [&](std::size_t slot) {
            const bool named = slot < item.labels.size() && item.labels[slot] == vote.label;
            return vote.keep * probability(slot, named) + vote.noise;
        };
        effect->log_odds = exponent * vote.weight * log_ratio(under(winner), under(runner_up));
        result.adjustment -= (effect++)->log_odds;
    });
    return result;
}

}  // namespace detail

/// Explains what PooledModel::rescore gives for the same arguments.
template <std::floating_point Scalar>
[[nodiscard]] Explanation explain(const PooledModel<Scalar>& model, ItemId item, const DistributionView<Scalar>& prior,
                                  std::span<const Vote> votes) {
    return detail::explain_case<Scalar>(model, model.gather({}, item, prior, votes), votes,
                                        model.rescore(item, prior, votes), std::nullopt);
}

/// Explains an item's label in the result of infer_pooled on this evidence. Any thread may call it.
template <std::floating_point Scalar>
[[nodiscard]] Explanation explain(const InferenceResult<Scalar>& result, const Evidence<Scalar>& evidence,
                                  ItemId item) {
    if (!result.model) {
        detail::fail("the result has no model; only the method pooled can explain its labels");
    }
    detail::check_result_fits(result, evidence);
    const auto prior = evidence.priors()[item];
    const auto votes = result.model->state({}).votes.find(index(item));
    const auto entry = result.model->gather({}, item, prior, votes);
    if (const auto known = evidence.known(item)) {
        return detail::explain_case<Scalar>(*result.model, entry, votes, result.model->rescore(item, prior, votes),
                                            known);
    }
    return detail::explain_case<Scalar>(*result.model, entry, votes, result.posterior[item], std::nullopt);
}

}  // namespace crowdsage
