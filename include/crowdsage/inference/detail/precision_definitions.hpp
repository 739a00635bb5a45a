#pragma once

// The plain functions of inference/precision.hpp.

#include <algorithm>
#include <cmath>
#include <crowdsage/core/beta.hpp>
#include <crowdsage/inference/precision.hpp>

namespace crowdsage {
namespace detail {

/// At 0 and 1 themselves, no number of labels would be enough.
inline constexpr double nearly_never = 0.000001;
inline constexpr double nearly_always = 0.999999;

inline void check_held_out(std::span<const HeldOutLabel> labels, double confidence) {
    check_range("confidence", confidence, 0.5, nearly_always);
    for (const HeldOutLabel& label : labels) {
        check_probability("a held-out label's probability", label.probability);
    }
}

}  // namespace detail

inline PrecisionEstimate estimate_precision(std::span<const HeldOutLabel> labels, double threshold, double confidence) {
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

inline ThresholdAdvice threshold_for_precision(std::span<const HeldOutLabel> labels, double wanted, double confidence) {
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
