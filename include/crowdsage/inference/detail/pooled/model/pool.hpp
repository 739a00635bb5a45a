#pragma once

#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/inference/detail/pooled/model/by_slot.hpp>
#include <crowdsage/inference/detail/pooled/model/constants.hpp>

// The estimates that the model is built from. Real is a double, or a Block where a caller says so.
namespace crowdsage::detail::pooled {

/// pool() for a share of right answers. The pull fades on a record that is far out of line, so that one vandal is
/// found out in a crowd of equals. With z its distance from the level above in standard deviations, the strength is
/// divided by 1 + (z / outlier_distance)^4.
template <class Real = double>
[[nodiscard]] Real pool_accuracy(Given<Real> right, Given<Real> all, Given<Real> above, double strength) noexcept {
    const Real variance = all * (1 + all * narrow(1 / strength)) / 4 + faint;  // The largest that it can be.
    const Real far =
        (right - all * above) * (right - all * above) / (variance * narrow(outlier_distance * outlier_distance));
    return pool<Real>(right, all, above, Real(narrow(strength) / (1 + far * far)));
}

[[nodiscard]] inline double odds_of(double probability) noexcept {
    return probability / (1 - probability + tiny);
}

[[nodiscard]] inline double probability_of(double odds) noexcept {
    return odds / (1 + odds);
}

/// The probability whose odds are `factor` times those of another.
template <class Real = double>
[[nodiscard]] Real with_odds_times(const auto& probability, const auto& factor) noexcept {
    return probability * factor / (probability * factor + (1 - probability));
}

/// The accuracy of a whole crowd.
[[nodiscard]] inline double accuracy_of(const Outcomes<>& answers) noexcept {
    return pool(answers.right, answers.total(), assumed_accuracy, assumed_votes);
}

}  // namespace crowdsage::detail::pooled
