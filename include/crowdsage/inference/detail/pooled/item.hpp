#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/classifier.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/likelihood.hpp>
#include <crowdsage/inference/detail/pooled/scored_vote.hpp>
#include <crowdsage/inference/detail/posterior.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

// An item's prior and beliefs: "One item" in docs/model.md. report.hpp has the probabilities that users see.

namespace crowdsage::detail::pooled {

/// An item on its way from counts to probabilities. The sweep over items and CaseScorer each keep one and fill it anew
/// for each item, so both go through the same formulas.
template <class Scalar>
struct ScoredItem {
    std::span<const ClassId> labels;        // Its candidates.
    DistributionView<Scalar> scores;        // The classifier's, as they were given.
    bool calibrated = false;                // As Evidence::calibrated().
    std::span<const ClassId> outside;       // The classes that no classifier can know.
    std::vector<ScoredVote<Scalar>> votes;  // Those for groups come last.
    const Lumps* lumps = nullptr;           // Set if a Division has made several of its lump.
    std::vector<double> prior;              // By slot. It sums to about 1.
    std::vector<double> weights;            // By slot: the result of believe() or report().

    [[nodiscard]] bool classified() const noexcept { return !scores.listed().empty(); }
    /// How many classes are not candidates.
    [[nodiscard]] double lumped() const noexcept { return static_cast<double>(scores.classes() - labels.size()); }

    /// The slot of a candidate, or of the lump that has a class.
    [[nodiscard]] std::size_t slot_holding(ClassId label) const {
        const std::size_t slot = slot_of(labels, label);
        return slot < labels.size() || lumps == nullptr ? slot : lumps->holding(lumps->taxonomy().parent(label));
    }

    /// The weight of the classes that are not candidates.
    [[nodiscard]] double rest() const noexcept {
        return std::accumulate(weights.begin() + std::ssize(labels), weights.end(), 0.0);
    }

    /// Sets the prior with one lump, once the votes are scored. tempered(slot) is from calibrate_scores(), others(slot)
    /// gives the candidate's ClassItems without this item, and `other_items` is the number of informed items without
    /// it. Lists of choices are taken to have the true class with at least the probability `least_offers`.
    template <class Tempered, class Others>
    void set_prior(const Tempered& tempered, const Others& others, double other_items,
                   const PooledParameters& parameters, double least_offers = 0) {
        const std::size_t slots = labels.size();
        prior.resize(slots + 1);
        double lump = 1;
        if (classified()) {
            ListedScores<Scalar> listed(scores);
            for (std::size_t slot = 0; slot < slots; ++slot) {
                using Real = decltype(others(slot).found);
                const Real factor = shift(others(slot), Real(listed.take(labels[slot]) ? 1 : 0),
                                          static_cast<Real>(parameters.shift_strength));
                const bool exempt =
                    calibrated || (!outside.empty() && std::ranges::binary_search(outside, labels[slot]));
                prior[slot] = tempered(slot) * (exempt ? 1 : factor);
                lump -= tempered(slot);
            }
        } else {
            const double scale =
                1 / (other_items + parameters.proportion_strength * static_cast<double>(scores.classes()));
            for (std::size_t slot = 0; slot < slots; ++slot) {
                prior[slot] = (others(slot).all + parameters.proportion_strength) * scale;
                lump -= prior[slot];
            }
        }
        prior[slots] = lumped() > 0 ? std::max(lump, least_mass) : 0;
        if (std::ranges::any_of(votes, &ScoredVote<Scalar>::picked)) {
            favour_choices(std::max(parameters.offered_odds / (1 + parameters.offered_odds), least_offers));
        }
    }

    /// The probability of the votes. It lasts until the next call.
    Likelihood<Scalar>& likelihood(const Dependence& dependence) {
        likelihood_.compute(votes, labels.size(), lumps, dependence);
        return likelihood_;
    }

    /// Sets the weights to the known label, or else to the posterior. Returns the probability of the votes and that
    /// label, up to log_scale().
    double believe(ClassId known, const Dependence& dependence) {
        const auto values = likelihood(dependence).values();
        const std::size_t truth = known != no_class ? slot_of(labels, known) : prior.size();
        weights.resize(prior.size());
        for (std::size_t slot = 0; slot < prior.size(); ++slot) {
            weights[slot] = known == no_class || slot == truth ? prior[slot] * values[slot] + tiny : 0;
        }
        const double evidence = normalise(weights);
        if (known != no_class) {
            weights[truth] = 1;  // Without rounding.
        }
        return evidence;
    }

    /// A belief as the statistics count it.
    [[nodiscard]] Scalar belief(std::size_t slot) const noexcept {
        return static_cast<Scalar>(weights[slot] + least_belief);
    }

    /// After believe(), sets each vote's `predicted`.
    void predict_votes(ClassId known) const { likelihood_.predict(known != no_class ? weights : prior); }

    /// The logarithm of what the result of believe() has been divided by.
    [[nodiscard]] double log_scale() const noexcept { return likelihood_.log_scale(); }

private:
    /// Whoever made a list of choices knew something. So this share of the other classes' prior goes to those on it.
    void favour_choices(double share) {
        weights.assign(prior.size(), 0);  // For now, 1 for the classes on offer.
        double offered = 0;
        double others = 0;
        for (std::size_t slot = 0; slot < prior.size(); ++slot) {
            const auto offers = [slot](const ScoredVote<Scalar>& vote) { return vote.offered(slot); };
            offered += weights[slot] = std::ranges::any_of(votes, offers) ? 1 : 0;
            others += (1 - weights[slot]) * prior[slot];
        }
        for (std::size_t slot = 0; slot < prior.size() && offered > 0; ++slot) {
            prior[slot] += share * (weights[slot] > 0 ? others / offered : -prior[slot]);
        }
    }

    Likelihood<Scalar> likelihood_;
};

}  // namespace crowdsage::detail::pooled
