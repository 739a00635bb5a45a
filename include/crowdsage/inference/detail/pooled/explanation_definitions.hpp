#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/inference/detail/pooled/model_definitions.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <cstddef>
#include <optional>
#include <span>

// The definitions for explanation.hpp. They follow the steps of report(), and take the odds at each.

namespace crowdsage {
namespace detail::pooled {

template <class Scalar>
Explanation explain_item(const PooledModel<Scalar>& model, ItemId id, const DistributionView<Scalar>& prior,
                         std::span<const Vote> votes, const DistributionView<Scalar>& posterior,
                         std::optional<ClassId> known) {
    const Case<Scalar> item = gather(model, id, prior, votes);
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
    const auto log_odds = [](double a, double b) {
        return std::log(std::max(a, tiny_float) / std::max(b, tiny_float));
    };
    const std::size_t winner = slot_of(item.labels, result.winner);
    const std::size_t runner_up = slot_of(item.labels, result.runner_up);
    const CrowdTotals& totals = model.state({}).crowd.totals;
    CaseScorer<Scalar> scorer(totals);
    ScoredItem<Scalar>& scored = scorer.score(item, model.parameters());
    const Discount discount(scored);
    favour_look_alikes(scored, totals);
    discount.apply_to_prior(scored.weights, model.parameters());
    scored.weights.back() /= std::max(scored.lumped(), 1.0);  // Either class may be one of the lump's.
    result.prior = log_odds(scored.weights[winner], scored.weights[runner_up]);
    result.log_odds = log_odds(posterior[result.winner], posterior[result.runner_up]);
    result.adjustment = result.log_odds - result.prior;
    for (std::size_t position = 0; position < votes.size(); ++position) {
        const ScoredVote<Scalar>& vote = scored.votes[position];
        result.votes[position].log_odds = discount.exponent(model.parameters()) * vote.weight *
                                          log_odds(vote.probability(winner), vote.probability(runner_up));
        result.adjustment -= result.votes[position].log_odds;
    }
    return result;
}

}  // namespace detail::pooled

template <std::floating_point Scalar>
Explanation explain(const PooledModel<Scalar>& model, ItemId item, const DistributionView<Scalar>& prior,
                    std::span<const Vote> votes) {
    return detail::pooled::explain_item<Scalar>(model, item, prior, votes, model.rescore(item, prior, votes),
                                                std::nullopt);
}

template <std::floating_point Scalar>
Explanation explain(const InferenceResult<Scalar>& result, const Evidence<Scalar>& evidence, ItemId item) {
    if (!result.model) {
        detail::fail("the result has no model; only the method pooled can explain its labels");
    }
    detail::check_result_fits(result, evidence);
    const PooledModel<Scalar>& model = *result.model;
    const auto prior = evidence.priors()[item];
    const auto votes = model.state({}).votes.find(index(item));
    if (const auto known = evidence.known(item)) {
        return detail::pooled::explain_item<Scalar>(model, item, prior, votes, model.rescore(item, prior, votes),
                                                    known);
    }
    return detail::pooled::explain_item<Scalar>(model, item, prior, votes, result.posterior[item], std::nullopt);
}

}  // namespace crowdsage
