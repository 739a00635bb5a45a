#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/pooled_vote.hpp>
#include <cstddef>
#include <span>
#include <vector>

// The pooled model's formulas for one item.

namespace crowdsage::detail {

/// Writes the classifier's probabilities for the candidates after tempering and the floor.
template <class Scalar, class Real>
void temper(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, double temperature,
            Real* tempered) {
    const auto exponent = static_cast<Scalar>(1 / temperature);
    const auto power = [exponent](Scalar probability) {
        return probability > 0 ? std::exp(exponent * std::log(probability)) : 0;
    };
    const double unlisted = power(prior.rest_each());
    double sum = unlisted * static_cast<double>(prior.classes() - prior.listed().size());
    std::fill_n(tempered, labels.size(), static_cast<Real>(unlisted));
    std::size_t slot = 0;
    for (const auto& entry : prior.listed()) {
        const double value = power(entry.probability);
        sum += value;
        while (slot < labels.size() && labels[slot] < entry.label) {
            ++slot;
        }
        if (slot < labels.size() && labels[slot] == entry.label) {
            tempered[slot] = static_cast<Real>(value);
        }
    }
    const double scale = (1 - classifier_floor) / std::max(sum, 1e-300);
    const double floor = classifier_floor / static_cast<double>(prior.classes());
    std::for_each(tempered, tempered + labels.size(),
                  [&](Real& value) { value = static_cast<Real>(value * scale + floor); });
}

/// What is believed of an item before its votes: a weight for each candidate, then one for all other classes.
/// counts(slot) gives the class's counts, and `tempered` is null for an item without a classifier.
template <class Real, class Counts>
void prior_weights(std::size_t slots, std::size_t classes, const Real* tempered, double other_items,
                   const PooledParameters& parameters, const Counts& counts, double* weights) {
    double outside = 1;
    if (tempered != nullptr) {
        for (std::size_t slot = 0; slot < slots; ++slot) {
            const auto& seen = counts(slot);
            outside -= tempered[slot];
            weights[slot] = tempered[slot] * (seen.found + parameters.shift_strength) /
                            (seen.predicted + parameters.shift_strength);
        }
    } else {
        const double scale = 1 / (other_items + parameters.proportion_strength * static_cast<double>(classes));
        for (std::size_t slot = 0; slot < slots; ++slot) {
            weights[slot] = (counts(slot).items + parameters.proportion_strength) * scale;
            outside -= weights[slot];
        }
    }
    weights[slots] = slots < classes ? std::max(outside, 1e-9) : 0;
}

/// The product of an item's votes' probabilities under each candidate and then the lump. It moves to logarithms only
/// when there are enough votes to underflow.
class Likelihood {
public:
    void reset(std::size_t size) {
        product_.assign(size, 1);
        logs_.clear();
        factors_ = 0;
    }

    /// Multiplies by probability(slot) to the power `weight`.
    template <class Probability>
    void multiply(float weight, const Probability& probability) {
        if (factors_++ == 8) {
            spill();
        }
        for (std::size_t slot = 0; slot < product_.size(); ++slot) {
            const double factor = std::max<double>(probability(slot), 1e-30);
            product_[slot] *= weight == 1 ? factor : std::pow(factor, weight);
        }
    }

    /// The values to the power `exponent`, divided by the exponential of log_scale(). Call it once.
    [[nodiscard]] std::span<double> finish(double exponent = 1) {
        log_scale_ = 0;
        if (!logs_.empty()) {
            spill();
            for (std::size_t slot = 0; slot < product_.size(); ++slot) {
                product_[slot] = logs_[slot] * exponent;
            }
            log_scale_ = softmax(product_);
            std::ranges::for_each(product_, [](double& value) { value = std::max(value, 1e-250); });
        } else if (exponent != 1 && factors_ > 0) {
            std::ranges::for_each(product_,
                                  [exponent](double& value) { value = std::exp(exponent * std::log(value)); });
        }
        return product_;
    }

    [[nodiscard]] double log_scale() const noexcept { return log_scale_; }

private:
    void spill() {
        logs_.resize(product_.size());
        for (std::size_t slot = 0; slot < product_.size(); ++slot) {
            logs_[slot] += std::log(product_[slot]);
            product_[slot] = 1;
        }
        factors_ = 1;
    }

    std::vector<double> product_;
    std::vector<double> logs_;
    std::size_t factors_ = 0;
    double log_scale_ = 0;
};

/// Multiplies the weights by the likelihood and scales them to sum to 1. Returns the sum that they had.
inline double normalised_product(std::span<double> weights, std::span<const double> likelihood) {
    double sum = 0;
    for (std::size_t slot = 0; slot < weights.size(); ++slot) {
        weights[slot] *= likelihood[slot];
        sum += weights[slot];
    }
    std::ranges::for_each(weights, [scale = 1 / sum](double& weight) { weight *= scale; });
    return sum;
}

/// The power that makes correlated votes count as the fewer independent ones that they are worth.
[[nodiscard]] inline double discount(double votes, bool classified, const PooledParameters& parameters) noexcept {
    return 1 / (1 + parameters.vote_correlation * std::max(votes - 1, 0.0) +
                (classified ? parameters.classifier_correlation : 0));
}

/// Turns prior weights into the probabilities that are reported.
inline void report(std::span<double> weights, Likelihood& likelihood, double votes, bool classified,
                   std::size_t classes, const PooledParameters& parameters) {
    const double exponent = discount(votes, classified, parameters);
    const auto others = static_cast<double>(classes - (weights.size() - 1));
    if (!classified && exponent != 1) {
        // The class proportions come from the same votes. Discounting both changes the confidence and not the label.
        weights.back() /= std::max(others, 1.0);
        std::ranges::for_each(weights, [exponent](double& weight) { weight = std::pow(weight, exponent); });
        weights.back() *= others;
    }
    normalised_product(weights, likelihood.finish(exponent));
    if (parameters.shared_error > 0) {
        const double each = parameters.shared_error / static_cast<double>(classes);
        std::ranges::for_each(weights, [&](double& weight) { weight = weight * (1 - parameters.shared_error) + each; });
        weights.back() += each * (others - 1);
        weights.back() = others > 0 ? weights.back() : 0;
    }
}

/// Voters who all agree win, by a hair if the model doubts them, unless something that can be checked speaks against
/// them: a classifier, or one of them having been wrong more often than right with that answer. refuted(i) says so of
/// vote i.
template <class Refuted>
void let_unanimity_win(std::span<double> probabilities, std::span<const ClassId> labels, std::span<const Vote> votes,
                       std::size_t classes, const Refuted& refuted) {
    if (votes.empty() || std::ranges::any_of(votes, [&](const Vote& vote) { return vote.label != votes[0].label; })) {
        return;
    }
    const std::size_t named = slot_of(labels, votes[0].label);
    double rival = probabilities.back() / std::max(static_cast<double>(classes - labels.size()), 1.0);
    for (std::size_t slot = 0; slot < labels.size(); ++slot) {
        rival = slot == named ? rival : std::max(rival, probabilities[slot]);
    }
    const double lift = 1.01 * rival - probabilities[named];
    bool stands = lift > 0;
    for (std::size_t vote = 0; stands && vote < votes.size(); ++vote) {
        stands = !refuted(vote);
    }
    if (stands) {
        probabilities[named] += lift;
        std::ranges::for_each(probabilities, [lift](double& probability) { probability /= 1 + lift; });
    }
}

}  // namespace crowdsage::detail
