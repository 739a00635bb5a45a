#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <span>
#include <vector>

// All that the model takes from the classifier: its calibrated probabilities, the correction for classes that it names
// too often or too rarely, how easy it finds an item, and which wrong answers an item invites.

namespace crowdsage::detail::pooled {

/// The classifier_floor of the first guess, which is also where its fit starts.
template <class Scalar>
[[nodiscard]] double find_first_floor(const DistributionTable<Scalar>& priors) {
    double bare = 0;
    double scored = 0;
    for (std::size_t item = 0; item < priors.items(); item += priors.items() / bare_label_sample + 1) {
        const auto prior = priors[static_cast<ItemId>(item)];
        const auto possible =
            std::ranges::count_if(prior.listed(), [](const auto& entry) { return entry.probability > 0; });
        if (!prior.listed().empty()) {
            ++(possible == 1 && prior.rest() == 0 ? bare : scored);
        }
    }
    return bare > bare_label_odds * scored ? bare_label_floor : least_floor;
}

/// Replaces `tempered` by the classifier's probability for each candidate, after the temperature and the floor.
/// Without a classifier they are 0.
template <class Scalar>
void temper(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, const PooledParameters& parameters,
            std::vector<Scalar>& tempered) {
    if (prior.listed().empty()) {
        tempered.assign(labels.size(), 0);
        return;
    }
    const auto power = [exponent = static_cast<Scalar>(1 / parameters.temperature)](Scalar probability) {
        return probability > 0 ? std::pow(probability, exponent) : 0;
    };
    const Scalar unlisted = power(prior.rest_each());
    tempered.assign(labels.size(), unlisted);
    double sum = unlisted * static_cast<double>(prior.classes() - prior.listed().size());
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
    const double scale = (1 - parameters.classifier_floor) / std::max(sum, tiny);
    const double floor = parameters.classifier_floor / static_cast<double>(prior.classes());
    for (Scalar& value : tempered) {
        value = static_cast<Scalar>(value * scale + floor);
    }
}

/// The factor on a class's tempered probability, from the other items.
template <class Real>
[[nodiscard]] Real shift(const ClassItems<Real>& others, const PooledParameters& parameters) noexcept {
    const auto strength = static_cast<Real>(parameters.shift_strength);
    return (others.found + strength) / (others.predicted + strength);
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
