#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/classifier.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/likelihood.hpp>
#include <crowdsage/inference/detail/pooled/scored_vote.hpp>
#include <crowdsage/inference/detail/posterior.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <cstddef>
#include <span>
#include <vector>

// An item's prior and beliefs: "One item" in docs/model.md. report.hpp has the probabilities that users see.

namespace crowdsage::detail::pooled {

/// Multiplies the weights by the likelihood and scales them to sum to 1. Returns the sum that they had.
inline double bayes_rule(std::span<double> weights, std::span<const double> likelihood) noexcept {
    for (std::size_t slot = 0; slot < weights.size(); ++slot) {
        weights[slot] *= likelihood[slot];
    }
    return normalise(weights);
}

/// An item on its way from counts to probabilities. The sweep over items and CaseScorer each keep one and fill it anew
/// for each item, so both go through the same formulas.
template <class Scalar>
struct ScoredItem {
    std::span<const ClassId> labels;  // Its candidates.
    std::size_t classes = 0;
    bool classified = false;
    std::vector<ScoredVote<Scalar>> votes;
    std::vector<double> weights;  // By slot: first the prior, and after believe() or report() their result.

    /// How many classes the lump has.
    [[nodiscard]] double lumped() const noexcept { return static_cast<double>(classes - labels.size()); }

    /// Sets the weights to the prior, which sums to about 1. tempered(slot) is as in temper(), others(slot) gives the
    /// candidate's ClassItems without this item, and `other_items` is the number of informed items without it.
    template <class Tempered, class Others>
    void set_prior(const Tempered& tempered, const Others& others, double other_items,
                   const PooledParameters& parameters) {
        const std::size_t slots = labels.size();
        weights.resize(slots + 1);
        double lump = 1;
        if (classified) {
            for (std::size_t slot = 0; slot < slots; ++slot) {
                weights[slot] = tempered(slot) * shift(others(slot), parameters);
                lump -= tempered(slot);
            }
        } else {
            const double scale = 1 / (other_items + parameters.proportion_strength * static_cast<double>(classes));
            for (std::size_t slot = 0; slot < slots; ++slot) {
                weights[slot] = (others(slot).all + parameters.proportion_strength) * scale;
                lump -= weights[slot];
            }
        }
        weights[slots] = slots < classes ? std::max(lump, least_mass) : 0;
    }

    /// The product of the votes' probabilities. It lasts until the next call.
    [[nodiscard]] Likelihood& likelihood() {
        likelihood_.reset(labels.size() + 1);
        for (const ScoredVote<Scalar>& vote : votes) {
            likelihood_.multiply(vote.weight, [&vote](std::size_t slot) { return vote.probability(slot); });
        }
        return likelihood_;
    }

    /// Turns the prior into the beliefs: the known label, or else the posterior with the votes taken as independent.
    void believe(ClassId known) {
        if (known != no_class) {
            std::ranges::fill(weights, 0);
            weights[slot_of(labels, known)] = 1;
        } else {
            bayes_rule(weights, likelihood().finish());
        }
    }

    /// A belief as the statistics count it.
    [[nodiscard]] Scalar belief(std::size_t slot) const noexcept {
        return static_cast<Scalar>(weights[slot] + least_belief);
    }

    /// After believe(), sets each vote's `predicted`. Dividing the beliefs by a vote's probability takes it out again.
    void predict_votes() const {
        for (const ScoredVote<Scalar>& vote : votes) {
            Scalar sum = 0;
            Scalar total = 0;
            for (std::size_t slot = 0; slot < weights.size(); ++slot) {
                const Scalar without = belief(slot) / (vote.probability(slot) + Scalar(least_vote_probability));
                sum += without * vote.looking(slot);
                total += without;
            }
            vote.predicted() = sum / total;
        }
    }

private:
    Likelihood likelihood_;
};

}  // namespace crowdsage::detail::pooled
