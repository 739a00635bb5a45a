#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/inference/detail/pooled/model_definitions.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

// The definitions for explanation.hpp. They follow the steps of report(), and take the odds at each.

namespace crowdsage {
namespace detail::pooled {

template <class Scalar>
Explanation explain_item(const PooledModel<Scalar>& model, ItemId id, const ItemEvidence<Scalar>& given,
                         const DistributionView<Scalar>& posterior, std::optional<ClassId> known) {
    const auto rescorer = Rescorer<Scalar>::gather(model, id, given);
    const MergedVotes& merged = rescorer->merged;
    const Case<Scalar>& item = rescorer->entry;
    const std::span<const Vote> votes = given.votes;
    const Decision<Scalar> decision = decide(posterior, known);
    Explanation result{
        .winner = decision.label, .runner_up = decision.runner_up.label, .classified = item.classified()};
    bool voted = std::ranges::find(votes, result.winner, &Vote::label) != votes.end();
    for (const Vote& vote : votes) {
        result.votes.push_back({vote});
    }
    for (const GroupVote& vote : given.group_votes) {
        result.group_votes.push_back({vote});
        voted = voted || item.taxonomy->contains(vote.group, result.winner);
    }
    result.nobody_voted_for_winner = !voted && (!votes.empty() || !given.group_votes.empty());
    if (result.runner_up == no_class) {
        return result;
    }
    const auto log_odds = [](double a, double b) {
        return std::log(std::max(a, tiny_float) / std::max(b, tiny_float));
    };
    const PooledParameters& parameters = model.parameters();
    ScoredItem<Scalar>& scored = rescorer->scorer.score(item, parameters, Purpose::report);
    const std::size_t winner = scored.slot_holding(result.winner);
    const std::size_t runner_up = scored.slot_holding(result.runner_up);
    const Reporter reporter(scored, {});
    Likelihood<Scalar>& likelihood = scored.likelihood(Dependence::whole(parameters));
    const auto reported_odds = [&](double limit) {
        Reporter(scored, {.limit = limit}).apply(scored.prior, likelihood.logs(), parameters, scored.weights);
        return log_odds(scored.weights[winner], scored.weights[runner_up]);
    };
    const double cut = reported_odds(item.caution.limit) - reported_odds(1);  // It is a limit on the prior.
    const auto prior_of = [&](std::size_t slot) {                             // Either class may be one of a lump's.
        return scored.prior[slot] / std::max(reporter.size(slot), 1.0);
    };
    result.prior = reporter.prior_power(parameters) * log_odds(prior_of(winner), prior_of(runner_up)) + cut;
    result.log_odds = log_odds(posterior[result.winner], posterior[result.runner_up]);
    result.adjustment = result.log_odds - result.prior;

    const std::vector<double> for_winner = likelihood.steps(winner);
    const std::vector<double> for_runner_up = likelihood.steps(runner_up);
    std::vector<double> weights(merged.votes.size());  // Of the votes that went into each, who share its effect.
    for (std::size_t position = 0; position < votes.size(); ++position) {
        weights[merged.places[position]] += votes[position].weight;
    }
    for (std::size_t position = 0; position < votes.size(); ++position) {
        const std::size_t place = merged.places[position];
        result.votes[position].log_odds = reporter.vote_power(parameters) * (for_winner[place] - for_runner_up[place]) *
                                          votes[position].weight / weights[place];
        result.adjustment -= result.votes[position].log_odds;
    }
    for (std::size_t position = 0; position < merged.group_votes.size(); ++position) {
        const std::size_t place = merged.votes.size() + position;
        const double effect = reporter.vote_power(parameters) * (for_winner[place] - for_runner_up[place]);
        result.group_votes[merged.group_sources[position]].log_odds = effect;
        result.adjustment -= effect;
    }
    return result;
}

}  // namespace detail::pooled

template <std::floating_point Scalar>
Explanation explain(const PooledModel<Scalar>& model, ItemId item, const DistributionView<Scalar>& prior,
                    std::span<const Vote> votes) {
    return explain(model, item, prior, votes, {});
}

template <std::floating_point Scalar>
Explanation explain(const PooledModel<Scalar>& model, ItemId item, const DistributionView<Scalar>& prior,
                    std::span<const Vote> votes, std::span<const VoteContext> contexts) {
    return explain(model, item, ItemEvidence<Scalar>{.prior = prior, .votes = votes, .contexts = contexts});
}

template <std::floating_point Scalar>
Explanation explain(const PooledModel<Scalar>& model, ItemId item, const ItemEvidence<Scalar>& evidence) {
    return detail::pooled::explain_item<Scalar>(model, item, evidence, model.rescore(item, evidence), std::nullopt);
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
    std::vector<VoteContext> contexts;
    if (!votes.empty()) {
        model.state({}).contexts.read(model.state({}).votes.offsets[index(item)], votes.size(), contexts);
    }
    const ItemEvidence<Scalar> given{prior,
                                     votes,
                                     contexts,
                                     model.state({}).group_votes.find(index(item)),
                                     evidence.known_taxon(item).group(),
                                     nullptr,
                                     evidence.calibrated(item)};
    if (const auto known = evidence.known(item)) {
        return detail::pooled::explain_item<Scalar>(model, item, given, model.rescore(item, given), known);
    }
    return detail::pooled::explain_item<Scalar>(model, item, given, result.posterior[item], std::nullopt);
}

}  // namespace crowdsage
