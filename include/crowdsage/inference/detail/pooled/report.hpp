#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/item.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

// The probabilities that users see: "What is reported" in docs/model.md. They allow for mistakes that the votes cannot
// show, and never feed back into the counts.

namespace crowdsage::detail::pooled {

/// V: the correlation between votes that the difficulty amounts to.
[[nodiscard]] inline double visible_correlation(const PooledParameters& parameters) noexcept {
    const double variance = parameters.difficulty * parameters.difficulty;
    return variance / (variance + logistic_variance);
}

/// Votes show how far they depend on each other only where they disagree. Sets the correlations to a share of that, for
/// the mistakes that left no trace. `votes_alone` is the share of items with neither a classifier nor a known label,
/// and `verified` says whether there are enough known labels to calibrate on.
inline void assume_correlations(double votes_alone, bool verified, std::size_t classes, PooledParameters& parameters) {
    const double visible = visible_correlation(parameters);
    const double traceless =
        traceless_correlation + forced_correlation / std::max(static_cast<double>(classes) - 1, 1.0);
    const double herding =
        verified ? 0 : std::clamp(parameters.repeat_odds, herd_repeat_odds, largest_repeat_odds) - herd_repeat_odds;
    parameters.vote_correlation = hidden_vote_share * visible + hidden_herd_share * herding + traceless * votes_alone;
    parameters.classifier_correlation = hidden_classifier_share * visible;
}

/// Turns one item's prior and likelihood into what is reported.
class Reporter {
public:
    template <class Scalar>
    Reporter(const ScoredItem<Scalar>& item, const Caution& caution)
        : votes_(total_weight(item.votes)),
          classified_(item.classified()),
          by_proportions_(!classified_ && !item.votes.empty() &&
                          std::ranges::none_of(item.votes, &ScoredVote<Scalar>::picked)),
          classes_(item.scores.classes()),
          candidates_(item.labels.size()),
          lumped_(item.lumped()),
          caution_(caution) {
        if (item.lumps != nullptr) {
            divided_.assign(item.lumps->sizes().begin(), item.lumps->sizes().end());
        }
        const auto spoils = [&](const ScoredVote<Scalar>& vote) {
            return vote.taxon.is_group() ? !item.lumps->covers(vote.named, item.votes[0].named)
                                         : vote.named != item.votes[0].named || vote.refuted();
        };
        if (!classified_ && !item.votes.empty() && item.votes[0].taxon.is_class() &&
            std::ranges::none_of(item.votes, spoils)) {
            unanimous_ = item.votes[0].named;
        }
    }

    /// For an item with a classifier, one lump and this many votes.
    Reporter(double votes, std::size_t classes, std::size_t candidates, const Caution& caution)
        : votes_(votes),
          classified_(true),
          by_proportions_(false),
          classes_(classes),
          candidates_(candidates),
          lumped_(static_cast<double>(classes - candidates)),
          caution_(caution) {}

    /// The power of the prior. Class proportions come from the same voters, so they partly repeat the votes.
    [[nodiscard]] double prior_power(const PooledParameters& parameters) const noexcept {
        return discount(parameters) / (1 + (by_proportions_ ? visible_correlation(parameters) : 0));
    }
    /// That of the votes, which partly repeat the classifier.
    [[nodiscard]] double vote_power(const PooledParameters& parameters) const noexcept {
        return discount(parameters) / (1 + (classified_ ? parameters.classifier_correlation : 0));
    }

    /// How many classes a slot has.
    [[nodiscard]] double size(std::size_t slot) const noexcept {
        if (slot < candidates_) {
            return 1;
        }
        return divided_.empty() ? lumped_ : divided_[slot - candidates_];
    }

    /// All are by slot, and `likelihood` has logarithms.
    void apply(std::span<const double> prior, std::span<const double> likelihood, const PooledParameters& parameters,
               std::vector<double>& reported) const {
        const double of_prior = prior_power(parameters);
        const double of_votes = vote_power(parameters);
        const double best = std::ranges::max(likelihood);  // So that no power makes all of them 0.
        reported.resize(prior.size());
        for (std::size_t slot = 0; slot < prior.size(); ++slot) {
            const double each = prior[slot] / std::max(size(slot), 1.0);  // A power goes on each class.
            reported[slot] = size(slot) * (of_prior == 1 ? each : std::pow(each, of_prior)) *
                             std::exp(of_votes * (likelihood[slot] - best));
            reported[slot] += size(slot) * tiny;
        }
        conclude(prior, parameters, reported);
    }

    /// What is left of that once the prior and the likelihood, each to its power, have been multiplied.
    void conclude(std::span<const double> prior, const PooledParameters& parameters, std::span<double> reported) const {
        let_unanimity_win(reported);
        normalise(reported);
        scale_lead(prior, parameters, reported);
        const double error = std::max(parameters.shared_error, caution_.least_error);
        for (std::size_t slot = 0; slot < prior.size() && error > 0; ++slot) {
            reported[slot] += error * (size(slot) / static_cast<double>(classes_) - reported[slot]);
        }
    }

private:
    /// gamma: the power of all the evidence. It changes the confidence and never the label.
    [[nodiscard]] double discount(const PooledParameters& parameters) const noexcept {
        return 1 / (1 + parameters.vote_correlation * (std::clamp(votes_, 1.0, most_discounted_votes) - 1));
    }

    /// Voters who all agree win, by a hair if the model doubts them, unless a classifier or their quiz answers speak
    /// against them. Anything else that does comes from other votes, which are no better.
    void let_unanimity_win(std::span<double> reported) const {
        for (std::size_t slot = 0; unanimous_ && slot < reported.size(); ++slot) {
            if (slot != *unanimous_) {
                const double rival = reported[slot] / std::max(size(slot), 1.0);
                reported[*unanimous_] = std::max(reported[*unanimous_], unanimity_lead * rival);
            }
        }
    }

    /// Rescales the lead of a class that outweighs all others, which changes the confidence and never the label.
    /// Agreement cannot tell a timid classifier from voters who lean on it. So a prior that the votes have made surer
    /// than the classifier's best score may choose the label, but its lead is cut back by as much.
    void scale_lead(std::span<const double> prior, const PooledParameters& parameters,
                    std::span<double> reported) const {
        const auto leader =
            std::max_element(reported.begin(), reported.begin() + static_cast<std::ptrdiff_t>(candidates_));
        const double rivals =
            std::accumulate(reported.begin(), leader, 0.0) + std::accumulate(leader + 1, reported.end(), 0.0);
        const double before = prior[static_cast<std::size_t>(leader - reported.begin())] /
                              std::accumulate(prior.begin(), prior.end(), 0.0);
        double factor = parameters.lead_factor;
        if (before > caution_.limit) {
            factor *= caution_.limit * (1 - before) / (before * (1 - caution_.limit));
        }
        if (*leader > rivals && rivals > 0 && (factor != 1 || parameters.sharpness != 1)) {
            const double lead = *leader / rivals;
            const double odds =
                std::min(parameters.sharpness == 1 ? lead : std::pow(lead, parameters.sharpness), 1 / tiny);
            *leader = rivals * (1 + (odds - 1) * factor);
            normalise(reported);
        }
    }

    double votes_;  // Their weight.
    bool classified_;
    bool by_proportions_;  // It has votes, and nothing but the class proportions for a prior.
    std::size_t classes_;
    std::size_t candidates_;
    double lumped_;
    std::vector<double> divided_;  // The classes of each lump, if there are several.
    Caution caution_;
    std::optional<std::size_t> unanimous_;  // The slot that let_unanimity_win() is for.
};

/// Sets the item's weights to the probabilities that are reported.
template <class Scalar>
void report(ScoredItem<Scalar>& item, const PooledParameters& parameters, const Caution& caution) {
    Reporter(item, caution)
        .apply(item.prior, item.likelihood(Dependence::whole(parameters)).logs(), parameters, item.weights);
}

}  // namespace crowdsage::detail::pooled
