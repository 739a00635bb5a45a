#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/item.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <numeric>
#include <span>

// The probabilities that users see. They are more cautious than the beliefs, and never feed back into the counts,
// where the caution would cost accuracy. report(), at the end, has the steps in order.

namespace crowdsage::detail::pooled {

/// What a classifier leaves unlisted is mostly look-alikes of what it lists, and not any class alike. So a voted class
/// gets at least the share of the lump's prior that it gets of people's mistakes on the other candidates.
template <class Scalar>
void favour_look_alikes(ScoredItem<Scalar>& item, const CrowdTotals& totals) {
    if (!item.classified) {
        return;
    }
    const std::span<double> prior = item.weights;
    const std::size_t lump = item.labels.size();
    for (const ScoredVote<Scalar>& vote : item.votes) {
        const std::size_t named = slot_of(item.labels, vote.label);
        if (prior[named] >= prior[lump]) {
            continue;
        }
        double mistaken = 0;
        for (std::size_t slot = 0; slot < lump; ++slot) {
            mistaken += slot != named ? prior[slot] * vote.looking(slot) : 0;
        }
        const double share = std::min(mistaken / (1 - totals.first_accuracy), largest_look_alike_share);
        prior[named] = std::max(prior[named], share * prior[lump]);
    }
}

/// Makes an item's correlated votes count as the fewer independent ones that they are worth.
struct Discount {
    double votes;  // Their weight.
    bool classified;
    std::size_t classes;
    double lumped;

    template <class Scalar>
    explicit Discount(const ScoredItem<Scalar>& item)
        : votes(total_weight(item.votes)), classified(item.classified), classes(item.classes), lumped(item.lumped()) {}

    /// gamma: the power to which the votes' probabilities are raised.
    [[nodiscard]] double exponent(const PooledParameters& parameters) const noexcept {
        return 1 / (1 + parameters.vote_correlation * std::max(votes - 1, 0.0) +
                    (classified && votes > 0 ? parameters.classifier_correlation : 0));
    }

    /// Discounts the part of a prior that the votes have to overcome by their number alone.
    void apply_to_prior(std::span<double> prior, const PooledParameters& parameters) const {
        const double power = exponent(parameters);
        if (power == 1) {
            return;
        }
        if (classified) {
            // Where the classifier has missed, the votes must single out one class among all. Discounted votes are
            // worth only so much however many agree, so without this they could never win for a class that it scored 0.
            const double even = 1 / static_cast<double>(classes);
            const double lift =
                least_floor * (std::pow(even, power) - even) * std::accumulate(prior.begin(), prior.end(), 0.0);
            std::for_each(prior.begin(), prior.end() - 1, [lift](double& weight) { weight += lift; });
            return;
        }
        // The class proportions come from the same votes. Discounting both changes the confidence and not the label.
        prior.back() /= std::max(lumped, 1.0);
        std::ranges::for_each(prior, [power](double& weight) { weight = std::pow(weight, power); });
        prior.back() *= lumped;
    }

    /// Turns a prior into the discounted posterior, with the allowance for items on which all the evidence misleads.
    void apply(std::span<double> weights, Likelihood& likelihood, const PooledParameters& parameters) const {
        apply_to_prior(weights, parameters);
        bayes_rule(weights, likelihood.finish(exponent(parameters)));
        if (parameters.shared_error > 0) {
            const double each = parameters.shared_error / static_cast<double>(classes);
            for (std::size_t slot = 0; slot < weights.size(); ++slot) {
                const double size = slot + 1 < weights.size() ? 1 : lumped;
                weights[slot] = weights[slot] * (1 - parameters.shared_error) + size * each;
            }
        }
    }
};

/// Voters who all agree win, by a hair if the model doubts them, unless something that can be checked speaks against
/// them: a classifier, or one of them having been wrong more often than right with that answer.
template <class Scalar>
void let_unanimity_win(ScoredItem<Scalar>& item) {
    const auto spoils = [&](const ScoredVote<Scalar>& vote) {
        return vote.label != item.votes[0].label || vote.refuted();
    };
    if (item.classified || item.votes.empty() || std::ranges::any_of(item.votes, spoils)) {
        return;
    }
    const std::span<double> probabilities = item.weights;
    const std::size_t named = slot_of(item.labels, item.votes[0].label);
    double rival = probabilities.back() / std::max(item.lumped(), 1.0);
    for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
        rival = slot == named ? rival : std::max(rival, probabilities[slot]);
    }
    if (probabilities[named] < unanimity_lead * rival) {
        probabilities[named] = unanimity_lead * rival;
        normalise(probabilities);
    }
}

/// Turns an item's prior into the probabilities that are reported.
template <class Scalar>
void report(ScoredItem<Scalar>& item, const CrowdTotals& totals, const PooledParameters& parameters) {
    favour_look_alikes(item, totals);
    Discount(item).apply(item.weights, item.likelihood(), parameters);
    let_unanimity_win(item);
}

}  // namespace crowdsage::detail::pooled
