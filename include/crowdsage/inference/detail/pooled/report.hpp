#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/item.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

// The probabilities that users see: "What is reported" in docs/model.md. They allow for mistakes that the votes cannot
// show, and never feed back into the counts.

namespace crowdsage::detail::pooled {

/// Votes show how far they depend on each other only where they disagree. Sets the correlations to a share of that, for
/// the mistakes that left no trace. `votes_alone` is the share of items with neither a classifier nor a known label.
inline void assume_correlations(double votes_alone, std::size_t classes, PooledParameters& parameters) {
    const double variance = parameters.difficulty * parameters.difficulty;
    const double visible = variance / (variance + logistic_variance);
    const double traceless =
        traceless_correlation + forced_correlation / std::max(static_cast<double>(classes) - 1, 1.0);
    parameters.vote_correlation = hidden_vote_share * visible + traceless * votes_alone;
    parameters.classifier_correlation = hidden_classifier_share * visible;
}

/// Turns one item's prior and likelihood into what is reported.
class Reporter {
public:
    /// `limit` is the classifier's best score, or 1 if the prior may be as sure as it likes.
    template <class Scalar>
    Reporter(const ScoredItem<Scalar>& item, double limit)
        : votes_(total_weight(item.votes)),
          classified_(item.classified()),
          classes_(item.scores.classes()),
          lumped_(item.lumped()),
          limit_(limit) {
        const auto spoils = [&](const ScoredVote<Scalar>& vote) {
            return vote.named != item.votes[0].named || vote.refuted();
        };
        if (!classified_ && !item.votes.empty() && std::ranges::none_of(item.votes, spoils)) {
            unanimous_ = item.votes[0].named;
        }
    }

    /// gamma: the power of all the evidence. It changes the confidence and never the label.
    [[nodiscard]] double prior_power(const PooledParameters& parameters) const noexcept {
        return parameters.sharpness /
               (1 + parameters.vote_correlation * (std::clamp(votes_, 1.0, most_discounted_votes) - 1));
    }
    /// That of the votes is less, since they partly repeat the classifier.
    [[nodiscard]] double vote_power(const PooledParameters& parameters) const noexcept {
        return prior_power(parameters) / (1 + (classified_ ? parameters.classifier_correlation : 0));
    }

    /// All are by slot, and `likelihood` has logarithms.
    void apply(std::span<const double> prior, std::span<const double> likelihood, const PooledParameters& parameters,
               std::vector<double>& reported) const {
        const double of_prior = prior_power(parameters);
        const double of_votes = vote_power(parameters);
        const double best = std::ranges::max(likelihood);  // So that no power makes all of them 0.
        reported.resize(prior.size());
        for (std::size_t slot = 0; slot < prior.size(); ++slot) {
            const double each = prior[slot] / std::max(size(slot, prior), 1.0);  // A power goes on each class.
            reported[slot] = size(slot, prior) * (of_prior == 1 ? each : std::pow(each, of_prior)) *
                             std::exp(of_votes * (likelihood[slot] - best));
            reported[slot] += size(slot, prior) * tiny;
        }
        let_unanimity_win(reported);
        normalise(reported);
        scale_lead(prior, parameters.lead_factor, reported);
        for (std::size_t slot = 0; slot < prior.size(); ++slot) {
            reported[slot] +=
                parameters.shared_error * (size(slot, prior) / static_cast<double>(classes_) - reported[slot]);
        }
    }

private:
    /// How many classes a slot has.
    [[nodiscard]] double size(std::size_t slot, std::span<const double> all) const noexcept {
        return slot + 1 < all.size() ? 1 : lumped_;
    }

    /// Voters who all agree win, by a hair if the model doubts them, unless a classifier or their quiz answers speak
    /// against them. Anything else that does comes from other votes, which are no better.
    void let_unanimity_win(std::span<double> reported) const {
        for (std::size_t slot = 0; unanimous_ && slot < reported.size(); ++slot) {
            if (slot != *unanimous_) {
                const double rival = reported[slot] / std::max(size(slot, reported), 1.0);
                reported[*unanimous_] = std::max(reported[*unanimous_], unanimity_lead * rival);
            }
        }
    }

    /// Multiplies the lead of a class that outweighs all others, which changes the confidence and never the label.
    /// Agreement cannot tell a timid classifier from voters who lean on it. So a prior that the votes have made surer
    /// than the classifier's best score may choose the label, but its lead is cut back by as much.
    void scale_lead(std::span<const double> prior, double factor, std::span<double> reported) const {
        const auto leader = std::max_element(reported.begin(), reported.end() - 1);
        const double rivals =
            std::accumulate(reported.begin(), leader, 0.0) + std::accumulate(leader + 1, reported.end(), 0.0);
        const double before = prior[static_cast<std::size_t>(leader - reported.begin())] /
                              std::accumulate(prior.begin(), prior.end(), 0.0);
        if (before > limit_) {
            factor *= limit_ * (1 - before) / (before * (1 - limit_));
        }
        if (*leader > rivals && rivals > 0 && factor != 1) {
            *leader = rivals + (*leader - rivals) * factor;
            normalise(reported);
        }
    }

    double votes_;  // Their weight.
    bool classified_;
    std::size_t classes_;
    double lumped_;
    double limit_;
    std::optional<std::size_t> unanimous_;  // The slot that let_unanimity_win() is for.
};

/// Sets the item's weights to the probabilities that are reported.
template <class Scalar>
void report(ScoredItem<Scalar>& item, const PooledParameters& parameters, double limit) {
    Reporter(item, limit)
        .apply(item.prior, item.likelihood(Dependence::whole(parameters)).logs(), parameters, item.weights);
}

}  // namespace crowdsage::detail::pooled
