#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/math.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/held_out.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// How often validated labels are right, measured on known labels. It holds for the other items only if the known
// labels were sampled at random: labels that an expert gave to the hard items, or the easy ones, say nothing of it.

namespace crowdsage {

/// Hides each of `folds` parts of the known labels in turn and calls infer(evidence), which returns an InferenceResult.
/// No label helps its own item, not even through the annotators' skills or the fitted values. It takes a copy of the
/// evidence and one fit per fold; more folds leave more known labels in each fit. With several shards, each gets the
/// labels of its own items. InferenceResult::held_out has nearly the same from `pooled`, without any further fit.
template <std::floating_point Scalar, std::invocable<const Evidence<Scalar>&> Infer>
[[nodiscard]] std::vector<HeldOutLabel> hold_out_known(const Evidence<Scalar>& evidence, const Infer& infer,
                                                       std::size_t folds = 5, const Communicator& communicator = {}) {
    detail::check_at_least("folds", folds, 1);
    std::vector<HeldOutLabel> labels;
    for (std::size_t item = 0; item < evidence.items(); ++item) {
        if (evidence.known(static_cast<ItemId>(item)) && !evidence.picked(static_cast<ItemId>(item))) {
            labels.push_back({static_cast<ItemId>(item)});
        }
    }
    const std::uint64_t before = communicator.sum_before(labels.size());
    folds = static_cast<std::size_t>(std::min<std::uint64_t>(folds, communicator.sum(std::uint64_t{labels.size()})));
    if (folds == 0) {
        return labels;
    }
    Evidence<Scalar> hidden = evidence;
    for (std::size_t fold = 0; fold < folds; ++fold) {
        const auto first = static_cast<std::size_t>((fold + folds - before % folds) % folds);
        for (std::size_t position = first; position < labels.size(); position += folds) {
            hidden.set_known(labels[position].item, std::nullopt);
        }
        const InferenceResult<Scalar> result = infer(std::as_const(hidden));
        for (std::size_t position = first; position < labels.size(); position += folds) {
            HeldOutLabel& label = labels[position];
            const Decision<Scalar> decision = decide(result.posterior[label.item]);
            const bool can_validate = decision.status != LabelStatus::tied && hidden.has_evidence(label.item);
            label.probability = can_validate ? decision.probability : 0;
            label.right = decision.label == evidence.known(label.item);
            hidden.set_known(label.item, evidence.known(label.item));
        }
    }
    return labels;
}

/// Holds out the known labels from infer_pooled.
template <std::floating_point Scalar>
[[nodiscard]] std::vector<HeldOutLabel> hold_out_known(const Evidence<Scalar>& evidence,
                                                       const PooledOptions& options = {}, std::size_t folds = 5) {
    return hold_out_known(
        evidence, [&](const Evidence<Scalar>& hidden) { return infer_pooled(hidden, options); }, folds,
        options.communicator);
}

/// The precision of the labels that a threshold validates. It holds for the other items only if the known labels were
/// sampled at random.
struct PrecisionEstimate {
    /// The least probability that validates a label.
    double threshold = 0;
    /// The held-out labels that reached the threshold.
    std::size_t validated = 0;
    /// The right ones among those that reached the threshold.
    std::size_t right = 0;
    /// right / validated, or nothing when they are too few to tell: fewer than `fewest`.
    std::optional<double> precision{};
    /// The lower end of Clopper and Pearson's exact interval, which holds however few they are.
    double low = 0;
    /// The upper end of Clopper and Pearson's exact interval.
    double high = 1;

    /// With fewer labels than this, even ones that are all right leave the precision anywhere from 0.88 to 1.
    static constexpr std::size_t fewest = 30;
};

/// What threshold_for_precision found.
struct ThresholdAdvice {
    /// Whether a threshold shows the wanted precision, and if not, why.
    enum class Outcome {
        found,         ///< `estimate` has the threshold.
        too_few,       ///< More known labels could settle it either way.
        out_of_reach,  ///< Even the surest labels are clearly less precise than wanted.
    };
    /// Only with `found` is the estimate's threshold one to use.
    Outcome outcome = Outcome::too_few;
    /// The precision at the threshold that was found, or else at the one that takes in the `needed` surest labels.
    PrecisionEstimate estimate{};
    /// How many validated known labels it takes to show the wanted precision, if all of them are right.
    std::size_t needed = 0;
};

namespace detail {

/// The range of a wanted precision or confidence. At 0 or 1, no number of labels would be enough.
inline constexpr double nearly_never = 0.000001;
inline constexpr double nearly_always = 0.999999;

inline void check_held_out(std::span<const HeldOutLabel> labels, double confidence) {
    check_range("confidence", confidence, 0.5, nearly_always);
    for (const HeldOutLabel& label : labels) {
        check_probability("a held-out label's probability", label.probability);
    }
}

}  // namespace detail

/// The precision at a threshold, with an interval that covers it with probability `confidence`.
[[nodiscard]] inline PrecisionEstimate estimate_precision(std::span<const HeldOutLabel> labels, double threshold = 0.99,
                                                          double confidence = 0.95) {
    detail::check_probability("threshold", threshold);
    detail::check_held_out(labels, confidence);
    PrecisionEstimate estimate{.threshold = threshold};
    for (const HeldOutLabel& label : labels) {
        if (label.probability >= threshold && label.probability > 0) {
            ++estimate.validated;
            estimate.right += label.right ? 1 : 0;
        }
    }
    const detail::Interval interval = detail::clopper_pearson(estimate.right, estimate.validated, confidence);
    estimate.low = interval.low;
    estimate.high = interval.high;
    if (estimate.validated >= PrecisionEstimate::fewest) {
        estimate.precision = static_cast<double>(estimate.right) / static_cast<double>(estimate.validated);
    }
    return estimate;
}

/// The lowest threshold at which the whole interval of estimate_precision lies at or above the wanted precision.
[[nodiscard]] inline ThresholdAdvice threshold_for_precision(std::span<const HeldOutLabel> labels, double wanted,
                                                             double confidence = 0.95) {
    detail::check_range("the wanted precision", wanted, detail::nearly_never, detail::nearly_always);
    detail::check_held_out(labels, confidence);
    std::vector<HeldOutLabel> sorted(labels.begin(), labels.end());
    std::erase_if(sorted, [](const HeldOutLabel& label) { return label.probability == 0; });
    std::ranges::sort(sorted, std::ranges::greater(), &HeldOutLabel::probability);
    const double tail = (1 - confidence) / 2;
    const std::size_t needed =
        std::max(static_cast<std::size_t>(std::ceil(std::log(tail) / std::log(wanted))), PrecisionEstimate::fewest);
    std::optional<double> found;
    double right = 0;
    for (std::size_t count = 1; count <= sorted.size(); ++count) {
        right += sorted[count - 1].right ? 1 : 0;
        const double wrong = static_cast<double>(count) - right;
        const bool last_of_equals = count == sorted.size() || sorted[count].probability < sorted[count - 1].probability;
        if (count >= needed && last_of_equals && right > 0 &&
            detail::incomplete_beta(right, wrong + 1, wanted) <= tail) {
            found = sorted[count - 1].probability;
        }
    }
    using Outcome = ThresholdAdvice::Outcome;
    if (found) {
        return {Outcome::found, estimate_precision(sorted, *found, confidence), needed};
    }
    const PrecisionEstimate surest = estimate_precision(
        sorted, sorted.empty() ? 1 : sorted[std::min(needed, sorted.size()) - 1].probability, confidence);
    return {sorted.size() >= needed && surest.high < wanted ? Outcome::out_of_reach : Outcome::too_few, surest, needed};
}

}  // namespace crowdsage
