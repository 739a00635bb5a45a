#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/pooled_vote.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

// The pooled model's formulas for one item.

namespace crowdsage::detail {

/// Writes the classifier's probabilities for the candidates after tempering and the floor.
template <class Scalar, class Real>
void temper(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, const PooledParameters& parameters,
            Real* tempered) {
    const auto power = [exponent = static_cast<Scalar>(1 / parameters.temperature)](Scalar probability) {
        return probability > 0 ? std::pow(probability, exponent) : 0;
    };
    const double unlisted = power(prior.rest_each());
    double sum = unlisted * static_cast<double>(prior.classes() - prior.listed().size());
    std::size_t slot = 0;
    for (const auto& entry : prior.listed()) {
        const double value = power(entry.probability);
        sum += value;
        for (; slot < labels.size() && labels[slot] < entry.label; ++slot) {
            tempered[slot] = static_cast<Real>(unlisted);
        }
        if (slot < labels.size() && labels[slot] == entry.label) {
            tempered[slot++] = static_cast<Real>(value);
        }
    }
    std::fill(tempered + slot, tempered + labels.size(), static_cast<Real>(unlisted));
    const double scale = (1 - parameters.classifier_floor) / std::max(sum, 1e-300);
    const double floor = parameters.classifier_floor / static_cast<double>(prior.classes());
    std::for_each(tempered, tempered + labels.size(),
                  [&](Real& value) { value = static_cast<Real>(value * scale + floor); });
}

/// An item that looks like some class to the classifier tends to look like it to people too. Calls visit(slot, lure)
/// with the odds that a mistake of this kind names the candidate, or 0 without a classifier. People do not share the
/// classifier's certainty, so the classes that it gives well over 1% are all about as tempting.
template <class Scalar, class Visit>
void for_lures(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, const Visit& visit) {
    const auto pull = [floor = static_cast<Scalar>(least_floor / static_cast<double>(prior.classes()))](
                          Scalar probability) { return (probability + floor) / (probability + Scalar(0.01)); };
    double sum = 1e-9 + pull(prior.rest_each()) * static_cast<double>(prior.classes() - prior.listed().size());
    for (const auto& entry : prior.listed()) {
        sum += pull(entry.probability);
    }
    for_candidates(prior, labels, [&](std::size_t slot, Scalar probability) {
        const Scalar own = prior.listed().empty() ? 0 : pull(probability);
        visit(slot, own / static_cast<Scalar>(sum - own));
    });
}

/// What is believed of an item before its votes: a weight for each candidate, then one for all other classes.
/// counts(slot) gives the class's ClassItems, and `tempered` is null for an item without a classifier.
template <class Real, class Counts>
void prior_weights(std::size_t slots, std::size_t classes, const Real* tempered, double other_items,
                   const PooledParameters& parameters, const Counts& counts, double* weights) {
    double outside = 1;
    if (tempered != nullptr) {
        for (std::size_t slot = 0; slot < slots; ++slot) {
            const auto seen = counts(slot);
            outside -= tempered[slot];
            const auto strength = static_cast<decltype(seen.found)>(parameters.shift_strength);
            weights[slot] = tempered[slot] * ((seen.found + strength) / (seen.predicted + strength));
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
    void reset(std::size_t slots) {
        if (product_.size() <= slots) {
            product_.resize(slots + 1);
        }
        slots_ = slots;
        logs_.clear();
        factors_ = 0;
    }

    /// Multiplies by probability(slot) for each candidate and by `lump`, to the power `weight`.
    template <class Probability>
    void multiply(float weight, const Probability& probability, double lump) {
        constexpr double least = 1e-30;
        double* product = product_.data();
        if (factors_ == 0 && weight == 1) {
            for (std::size_t slot = 0; slot < slots_; ++slot) {
                product[slot] = probability(slot) + least;
            }
            product[slots_] = lump + least;
            factors_ = 1;
            return;
        }
        if (factors_ == 0) {
            std::ranges::fill(values(), 1);
        } else if (factors_ == 8) {
            spill();
        }
        ++factors_;
        const auto raised = [weight](double factor) { return weight == 1 ? factor : std::pow(factor, weight); };
        for (std::size_t slot = 0; slot < slots_; ++slot) {
            product[slot] *= raised(probability(slot) + least);
        }
        product[slots_] *= raised(lump + least);
    }

    /// The values to the power `exponent`, up to a common factor. Call it once.
    [[nodiscard]] std::span<double> finish(double exponent = 1) {
        if (factors_ == 0) {
            std::ranges::fill(values(), 1);
        } else if (!logs_.empty()) {
            spill();
            std::ranges::transform(logs_, product_.begin(), [exponent](double sum) { return sum * exponent; });
            softmax(values());
            std::ranges::for_each(values(), [](double& value) { value = std::max(value, 1e-250); });
        } else if (exponent != 1) {
            std::ranges::for_each(values(), [exponent](double& value) { value = std::log(value) * exponent; });
            std::ranges::for_each(values(), [](double& value) { value = std::exp(value); });
        }
        return values();
    }

private:
    [[nodiscard]] std::span<double> values() noexcept { return {product_.data(), slots_ + 1}; }

    void spill() {
        logs_.resize(slots_ + 1);
        for (std::size_t slot = 0; slot <= slots_; ++slot) {
            logs_[slot] += std::log(std::exchange(product_[slot], 1));
        }
        factors_ = 0;
    }

    std::vector<double> product_;
    std::vector<double> logs_;
    std::size_t slots_ = 0;
    std::size_t factors_ = 0;  // Since the last spill.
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
                (classified && votes > 0 ? parameters.classifier_correlation : 0));
}

/// What a classifier leaves unlisted is mostly look-alikes of what it lists, and not any class alike. So a voted class
/// gets at least the share of the unlisted mass that it gets of people's mistakes on the other candidates.
/// probability(slot) is that of the vote under a candidate.
template <class Probability>
void favour_look_alike(std::span<double> weights, std::size_t named, const Overall& overall,
                       const Probability& probability) {
    if (named + 1 >= weights.size() || weights[named] >= weights.back()) {
        return;
    }
    double mistaken = 0;
    for (std::size_t slot = 0; slot + 1 < weights.size(); ++slot) {
        mistaken += slot != named ? weights[slot] * probability(slot) : 0;
    }
    const double share = std::min(mistaken / (1 - overall.first_accuracy), 0.5);
    weights[named] = std::max(weights[named], share * weights.back());
}

/// Discounts the part of a prior that the votes have to overcome by their number alone.
inline void discount_prior(std::span<double> weights, double exponent, bool classified, std::size_t classes) {
    const auto others = static_cast<double>(classes - (weights.size() - 1));
    if (exponent == 1) {
        return;
    }
    if (classified) {
        // Where the classifier has missed, the votes must single out one class among all. Discounted votes are worth
        // only so much however many agree, so without this they could never win for a class that it scored 0.
        const double even = 1 / static_cast<double>(classes);
        const double lift =
            least_floor * (std::pow(even, exponent) - even) * std::accumulate(weights.begin(), weights.end(), 0.0);
        std::for_each(weights.begin(), weights.end() - 1, [lift](double& weight) { weight += lift; });
        return;
    }
    // The class proportions come from the same votes. Discounting both changes the confidence and not the label.
    weights.back() /= std::max(others, 1.0);
    std::ranges::for_each(weights, [exponent](double& weight) { weight = std::pow(weight, exponent); });
    weights.back() *= others;
}

/// Turns prior weights into the probabilities that are reported.
inline void report(std::span<double> weights, Likelihood& likelihood, double votes, bool classified,
                   std::size_t classes, const PooledParameters& parameters) {
    const double exponent = discount(votes, classified, parameters);
    const auto others = static_cast<double>(classes - (weights.size() - 1));
    discount_prior(weights, exponent, classified, classes);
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
