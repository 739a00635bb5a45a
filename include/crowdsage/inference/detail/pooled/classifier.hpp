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

/// The floor of scores that are calibrated already. It only keeps a score of 0 from ruling a class out.
inline constexpr double calibrated_floor = 1e-6;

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
    tempered.resize(labels.size());
    std::size_t slot = 0;
    for (const auto& entry : prior.listed()) {
        const Scalar value = power(entry.probability);
        sum += value;
        while (slot < labels.size() && labels[slot] < entry.label) {
            tempered[slot++] = unlisted;
        }
        if (slot < labels.size() && labels[slot] == entry.label) {
            tempered[slot++] = value;
        }
    }
    while (slot < labels.size()) {
        tempered[slot++] = unlisted;
    }
    const double scale = (1 - floor) / std::max(sum, tiny);
    const double each = floor / static_cast<double>(prior.classes());
    for (Scalar& value : tempered) {
        value = static_cast<Scalar>(value * scale + each);
    }
    return unlisted * scale + each;
}

/// eta: the share of the unlisted mass that lies with the best class's relatives, before any verdict.
[[nodiscard]] inline double unlisted_kin_share(const PooledParameters& parameters) noexcept {
    return parameters.unlisted_kin_odds / (1 + parameters.unlisted_kin_odds);
}

/// R: a candidate's share of the verdicts on the other items with the same best class.
class VerdictShare {
public:
    VerdictShare(const Suspicion& suspicion, std::size_t classes, const PooledParameters& parameters)
        : to_kin_(suspicion.related ? parameters.unlisted_strength * unlisted_kin_share(parameters) : 0),
          each_((parameters.unlisted_strength - to_kin_) / static_cast<double>(classes)),
          scale_(1 / (suspicion.led + parameters.unlisted_strength)) {}
    [[nodiscard]] double operator()(const Suspicion::Candidate& candidate) const noexcept {
        return (candidate.verdicts + each_ + to_kin_ * candidate.kin) * scale_;
    }

private:
    double to_kin_;  // The part of the strength that goes to the best class's relatives,
    double each_;    // and what each class gets of the remainder.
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

/// Gives the classes outside the list their shares, at the cost of all others alike.
template <class Scalar>
void admit_outside(const Suspicion& suspicion, std::vector<Scalar>& tempered) {
    if (suspicion.outside.empty()) {
        return;
    }
    double kept = 1;
    for (const Suspicion::Outside& outside : suspicion.outside) {
        kept -= outside.share;
    }
    for (Scalar& value : tempered) {
        value = static_cast<Scalar>(value * std::max(kept, least_mass));
    }
    for (const Suspicion::Outside& outside : suspicion.outside) {
        tempered[outside.slot] += static_cast<Scalar>(outside.share);
    }
}

/// The share of an item's scores that the floor takes.
struct Floor {
    double whole;
    double even;  // The part that stays spread over all classes: all of it, unless it is all that a bare label leaves.

    Floor(bool bare, Scores scores, const PooledParameters& parameters)
        // A model that has seen no classifier has fitted no floor, and must still not take a bare label at its word.
        : whole(bare && scores == Scores::unseen ? std::max(parameters.classifier_floor, bare_label_floor)
                                                 : parameters.classifier_floor),
          even(bare ? std::min(least_floor, whole) : whole) {}
};

/// Replaces `tempered` by the calibrated classifier's probability for each candidate, or by 0 without a classifier.
template <class Scalar>
void calibrate_scores(const DistributionView<Scalar>& prior, std::span<const ClassId> labels,
                      const Suspicion& suspicion, const PooledParameters& parameters, Scores scores,
                      std::vector<Scalar>& tempered) {
    if (prior.listed().empty()) {
        tempered.assign(labels.size(), 0);
        return;
    }
    if (suspicion.calibrated) {
        temper(prior, labels, 1, calibrated_floor, tempered);
        return;
    }
    const Floor floor(suspicion.bare, scores, parameters);
    const double each = temper(prior, labels, parameters.temperature, floor.whole, tempered);
    const double even = floor.even / static_cast<double>(prior.classes());
    const VerdictShare share(suspicion, prior.classes(), parameters);
    steer_unlisted(suspicion, share, positive(each - even),
                   static_cast<double>(prior.classes() - prior.listed().size()), tempered);
    correct_mistakes(suspicion, share, tempered);
    admit_outside(suspicion, tempered);
}

/// The same for the first guess. Only clear mistakes are corrected, so that those which voters share count as theirs.
template <class Scalar>
void first_scores(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, const Suspicion& suspicion,
                  Scores scores, std::vector<Scalar>& tempered) {
    temper(prior, labels, 1, first_floor_of(suspicion.calibrated ? Scores::real : scores), tempered);
    if (suspicion.calibrated) {
        return;
    }
    correct_mistakes(suspicion, VerdictShare(suspicion, prior.classes(), PooledParameters()), tempered);
    admit_outside(suspicion, tempered);
}

/// The factor on a class's tempered probability, from the other items. An unlisted class is a candidate mostly where it
/// got a vote, which makes it seem to be found too often; so there the factor only lowers.
/// `listed` is 1 or 0, and the strength is `shift_strength`.
template <class Real>
[[nodiscard]] Real shift(const ClassItems<Real>& others, const Real& listed, const Real& strength) noexcept {
    const Real factor = (others.found + strength) / (others.predicted + strength);
    return at_most(factor, at_least(listed * factor, Real(1)));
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
    [[nodiscard]] EaseScale scale() const {
        if (items == 0) {
            return {};
        }
        const double mean = sum / items;
        return {mean, 1 / std::sqrt(std::max(squares / items - mean * mean, least_sureness_variance))};
    }
};

/// An item that looks like some class to the classifier tends to look like it to people too. This is how strongly each
/// class draws mistakes of that kind.
template <class Scalar>
class Pull {
public:
    Pull() = default;
    explicit Pull(const DistributionView<Scalar>& prior)
        : floor_(static_cast<Scalar>(least_floor / static_cast<double>(prior.classes()))),
          sum_(least_mass + of(prior.rest_each()) * static_cast<double>(prior.classes() - prior.listed().size())) {
        for (const auto& entry : prior.listed()) {
            sum_ += of(entry.probability);
        }
    }

    /// h, for a class with this score.
    template <class Real>
    [[nodiscard]] Real of(const Real& probability) const noexcept {
        return (probability + floor_) / (probability + static_cast<Scalar>(half_lure_probability));
    }
    /// The odds that such a mistake names it.
    template <class Real>
    [[nodiscard]] Real lure(const Real& probability) const noexcept {
        const Real own = of(probability);
        return own / at_least<Real>(static_cast<Scalar>(sum_) - own, static_cast<Scalar>(least_mass));
    }
    /// Over all classes.
    [[nodiscard]] double sum() const noexcept { return sum_; }

private:
    Scalar floor_ = 0;
    double sum_ = 0;
};

/// Calls visit(slot, lure) with each candidate's Pull::lure, or with 0 without a classifier.
template <class Scalar, class Visit>
void for_lures(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, const Visit& visit) {
    const Pull<Scalar> pull(prior);
    for_candidates(prior, labels, [&](std::size_t slot, Scalar probability) {
        visit(slot, prior.listed().empty() ? 0 : pull.lure(probability));
    });
}

}  // namespace crowdsage::detail::pooled
