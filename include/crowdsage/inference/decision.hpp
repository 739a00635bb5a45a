#pragma once

#include <concepts>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/ids.hpp>
#include <optional>
#include <utility>

namespace crowdsage {

/// Where an item's label stands.
enum class LabelStatus {
    validated,  ///< The label's probability has reached the threshold.
    open,       ///< The label leads, but below the threshold or with no evidence on the item.
    tied,       ///< The runner-up is as likely, so the label is only the lowest id among equals.
    known,      ///< The label was given as true.
};

/// An item's label and the class closest behind it.
template <std::floating_point Scalar>
struct Decision {
    /// The known label, or else the likeliest class.
    ClassId label = no_class;
    /// The probability of the label; 1 if it is known.
    Scalar probability = 0;
    /// The likeliest other class. Its label is no_class when there is only one class.
    ClassProbability<Scalar> runner_up{no_class, 0};
    /// Whether the label can be relied on.
    LabelStatus status = LabelStatus::open;
};

namespace detail {

template <class Scalar>
void check_posterior_fits(const DistributionTable<Scalar>& posterior, const Evidence<Scalar>& evidence,
                          const char* name = "posterior") {
    if (posterior.items() != evidence.items() || posterior.classes() != evidence.classes()) {
        fail("the ", name, " has ", posterior.items(), " items and ", posterior.classes(),
             " classes, and the evidence ", evidence.items(), " and ", evidence.classes(),
             "; it must be the evidence that the ", name, " was inferred from");
    }
}

}  // namespace detail

/// Reads a label off an item's posterior. The paper validates at 0.99. This cannot tell whether the item has any
/// evidence, so where some may have none, use the overload that takes the evidence.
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

/// Decides one item of a result's posterior, with the evidence that it was inferred from. A known label holds, and an
/// item with no evidence is never validated, even if its class is the only one or nearly every item has it.
template <std::floating_point Scalar>
[[nodiscard]] Decision<Scalar> decide(const DistributionTable<Scalar>& posterior, const Evidence<Scalar>& evidence,
                                      ItemId item, double threshold = 0.99) {
    detail::check_posterior_fits(posterior, evidence);
    Decision<Scalar> decision = decide(posterior[item], evidence.known(item), threshold);
    // A row that lists no class says nothing either, as a classifier's does for an item that it has not seen.
    const bool informed = evidence.has_evidence(item) && !posterior[item].listed().empty();
    if (decision.status == LabelStatus::validated && !informed) {
        decision.status = LabelStatus::open;
    }
    return decision;
}

}  // namespace crowdsage
