#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/inference/detail/pooled/classifier_check.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <span>
#include <vector>

// All that the model takes from the classifier: "The classifier" in docs/model.md. These are its calibrated
// probabilities, the correction for classes that it names too often or too rarely, how easy it finds an item, and which
// wrong answers an item invites.

namespace crowdsage::detail::pooled {

/// The classifier_floor of the first guess, which is also where its fit starts.
[[nodiscard]] inline double first_floor_of(Scores scores) noexcept {
    return scores == Scores::bare ? bare_label_floor : least_floor;
}

/// Replaces `tempered` by the classifier's probability for each candidate, after the temperature and the floor. Returns
/// that of an unlisted class.
template <class Scalar>
double temper(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, double temperature, double floor,
              std::vector<Scalar>& tempered) {
    const auto power = [exponent = static_cast<Scalar>(1 / temperature)](Scalar probability) {
        return probability > 0 && exponent != 1 ? std::pow(probability, exponent) : probability;
    };
    const Scalar unlisted = power(prior.rest_each());
    double sum = unlisted * static_cast<double>(prior.classes() - prior.listed().size());
    tempered.assign(labels.size(), unlisted);
    std::size_t slot = 0;
    for (const auto& entry : prior.listed()) {
        const Scalar value = power(entry.probability);
        sum += value;
        while (slot < labels.size() && labels[slot] < entry.label) {
            ++slot;
        }
        if (slot < labels.size() && labels[slot] == entry.label) {
            tempered[slot++] = value;
        }
    }
    const double scale = (1 - floor) / std::max(sum, tiny);
    const double each = floor / static_cast<double>(prior.classes());
    for (Scalar& value : tempered) {
        value = static_cast<Scalar>(value * scale + each);
    }
    return unlisted * scale + each;
}

/// R: a candidate's share of the verdicts on the other items with the same best class.
class VerdictShare {
public:
    VerdictShare(const Suspicion& suspicion, std::size_t classes, double strength)
        : each_(strength / static_cast<double>(classes)), scale_(1 / (suspicion.led + strength)) {}
    [[nodiscard]] double operator()(const Suspicion::Candidate& candidate) const noexcept {
        return (candidate.verdicts + each_) * scale_;
    }

private:
    double each_;
    double scale_;
};

/// What a classifier leaves unlisted is mostly look-alikes of its best class. So this much of each unlisted class's
/// probability is shared out anew, as the verdicts are.
template <class Scalar>
void steer_unlisted(const Suspicion& suspicion, const VerdictShare& share, double each, double unlisted_classes,
                    std::vector<Scalar>& tempered) {
    double unlisted = 1;
    for (const Suspicion::Candidate& candidate : suspicion.candidates) {
        unlisted -= candidate.listed ? share(candidate) : 0;
    }
    const double mass = each * unlisted_classes / std::max(unlisted, least_mass);
    for (std::size_t slot = 0; slot < suspicion.candidates.size(); ++slot) {
        if (const auto& candidate = suspicion.candidates[slot]; !candidate.listed) {
            tempered[slot] = static_cast<Scalar>(positive(tempered[slot] - each) + mass * share(candidate));
        }
    }
}

/// Lets the verdicts stand in for the classifier, as far as it lacks a class or its best class stands for others.
template <class Scalar>
void correct_mistakes(const Suspicion& suspicion, const VerdictShare& share, std::vector<Scalar>& tempered) {
    double kept = 1;
    for (const Suspicion::Candidate& candidate : suspicion.candidates) {
        kept -= candidate.lacking * share(candidate);
    }
    for (std::size_t slot = 0; slot < suspicion.candidates.size(); ++slot) {
        const auto& candidate = suspicion.candidates[slot];
        tempered[slot] =
            static_cast<Scalar>((1 - suspicion.blame) * (kept * tempered[slot] + candidate.lacking * share(candidate)) +
                                suspicion.blame * share(candidate));
    }
}

/// Replaces `tempered` by the calibrated classifier's probability for each candidate, or by 0 without a classifier.
template <class Scalar>
void calibrate_scores(const DistributionView<Scalar>& prior, std::span<const ClassId> labels,
                      const Suspicion& suspicion, const PooledParameters& parameters, Scores scores,
                      std::vector<Scalar>& tempered) {
    if (prior.listed().empty()) {
        tempered.assign(labels.size(), 0);
        return;
    }
    // A model that has seen no classifier has fitted no floor, and must still not take a bare label at its word.
    const double floor = suspicion.bare && scores == Scores::unseen
                             ? std::max(parameters.classifier_floor, bare_label_floor)
                             : parameters.classifier_floor;
    const double each = temper(prior, labels, parameters.temperature, floor, tempered);
    // The floor stays spread over all classes, unless it is all that a bare label leaves unlisted.
    const double even = (suspicion.bare ? std::min(least_floor, floor) : floor) / static_cast<double>(prior.classes());
    const VerdictShare share(suspicion, prior.classes(), parameters.unlisted_strength);
    steer_unlisted(suspicion, share, positive(each - even),
                   static_cast<double>(prior.classes() - prior.listed().size()), tempered);
    correct_mistakes(suspicion, share, tempered);
}

/// The same for the first guess. Only clear mistakes are corrected, so that those which voters share count as theirs.
template <class Scalar>
void first_scores(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, const Suspicion& suspicion,
                  Scores scores, std::vector<Scalar>& tempered) {
    temper(prior, labels, 1, first_floor_of(scores), tempered);
    correct_mistakes(suspicion, VerdictShare(suspicion, prior.classes(), PooledParameters().unlisted_strength),
                     tempered);
}

/// The factor on a class's tempered probability, from the other items. An unlisted class is a candidate mostly where it
/// got a vote, which makes it seem to be found too often; so there the factor only lowers.
template <class Real>
[[nodiscard]] Real shift(const ClassItems<Real>& others, bool listed, const PooledParameters& parameters) noexcept {
    const auto strength = static_cast<Real>(parameters.shift_strength);
    const Real factor = (others.found + strength) / (others.predicted + strength);
    return listed ? factor : std::min(factor, Real(1));
}

/// How sure the classifier is of an item to whose best class it gives this probability.
[[nodiscard]] inline double sureness(double top_probability) {
    return -std::log(1 + least_doubt - top_probability);
}

/// Turns an item's sureness into its "ease": standard deviations above the mean of the voted items.
struct EaseScale {
    double mean = 0;
    double scale = 0;  // One over the standard deviation.

    [[nodiscard]] double operator()(double item_sureness) const noexcept {
        return std::clamp((item_sureness - mean) * scale, -largest_ease, largest_ease);
    }
};

/// The sums from which an EaseScale is made.
struct SurenessSums {
    double items = 0;
    double sum = 0;
    double squares = 0;

    [[nodiscard]] static SurenessSums of(double value) noexcept { return {1, value, value * value}; }
    void operator+=(const SurenessSums& more) noexcept {
        items += more.items;
        sum += more.sum;
        squares += more.squares;
    }
    [[nodiscard]] EaseScale scale() const {
        if (items == 0) {
            return {};
        }
        const double mean = sum / items;
        return {mean, 1 / std::sqrt(std::max(squares / items - mean * mean, least_sureness_variance))};
    }
};

/// An item that looks like some class to the classifier tends to look like it to people too. Calls visit(slot, lure)
/// with the odds that a mistake of this kind names the candidate, or 0 without a classifier.
template <class Scalar, class Visit>
void for_lures(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, const Visit& visit) {
    const auto pull =
        [floor = static_cast<Scalar>(least_floor / static_cast<double>(prior.classes()))](Scalar probability) {
            return (probability + floor) / (probability + static_cast<Scalar>(half_lure_probability));
        };
    double sum = least_mass + pull(prior.rest_each()) * static_cast<double>(prior.classes() - prior.listed().size());
    for (const auto& entry : prior.listed()) {
        sum += pull(entry.probability);
    }
    for_candidates(prior, labels, [&](std::size_t slot, Scalar probability) {
        const Scalar own = prior.listed().empty() ? 0 : pull(probability);
        visit(slot, own / static_cast<Scalar>(sum - own));
    });
}

}  // namespace crowdsage::detail::pooled
