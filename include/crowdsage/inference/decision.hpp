#pragma once

#include <concepts>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <optional>
#include <utility>

namespace crowdsage {

/// Where an item's label stands.
enum class LabelStatus {
    validated,  ///< Its probability has reached the threshold.
    open,       ///< It leads, but below the threshold.
    tied,       ///< The runner-up is as likely, so the label is only the lowest id among equals.
    known,      ///< It was given as true.
};

/// An item's label and the class closest behind it.
template <std::floating_point Scalar>
struct Decision {
    ClassId label = no_class;
    Scalar probability = 0;
    /// Its label is no_class when there is only one class.
    ClassProbability<Scalar> runner_up{no_class, 0};
    LabelStatus status = LabelStatus::open;
};

/// Reads a label off an item's posterior. The paper validates at 0.99.
template <std::floating_point Scalar>
[[nodiscard]] Decision<Scalar> decide(const DistributionView<Scalar>& posterior,
                                      std::optional<ClassId> known = std::nullopt, double threshold = 0.99) {
    // Evidence that is symmetric gives probabilities that differ by rounding alone.
    constexpr double rounding = 2e-5;
    detail::check_probability("threshold", threshold);
    auto best = posterior.top();
    auto second = posterior.runner_up();
    if (known) {
        detail::check_id("known label", *known, posterior.classes());
        return {*known, 1, {(best.label == *known ? second : best).label, 0}, LabelStatus::known};
    }
    if (second.label != no_class && second.probability >= best.probability * (1 - rounding)) {
        for (const auto& entry : posterior.listed()) {
            if (entry.label < best.label && entry.probability >= best.probability * (1 - rounding)) {
                second = std::exchange(best, entry);
                break;
            }
        }
        return {best.label, best.probability, second, LabelStatus::tied};
    }
    const bool sure = best.label != no_class && best.probability >= static_cast<Scalar>(threshold);
    return {best.label, best.probability, second, sure ? LabelStatus::validated : LabelStatus::open};
}

}  // namespace crowdsage
