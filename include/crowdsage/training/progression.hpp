#pragma once

// How quizzes get harder as an annotator gains experience.

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/core/error.hpp>
#include <cstddef>
#include <cstdint>

namespace crowdsage {

/// What an annotator says of themselves when they join.
enum class Expertise : std::uint8_t {
    beginner,      ///< The threshold starts at ProgressionOptions::beginner.
    intermediate,  ///< The threshold starts at ProgressionOptions::intermediate.
    expert         ///< The threshold starts at ProgressionOptions::expert.
};

/// The least expected success of the quizzes that an annotator is given. Lower thresholds allow harder quizzes.
struct ProgressionOptions {
    /// Where a beginner starts; this is the paper's figure.
    double beginner = 0.99;
    /// Where an intermediate starts.
    double intermediate = 0.9;
    /// Where an expert starts.
    double expert = 0.8;
    /// What the thresholds fall towards. A start below it stays where it is.
    double floor = 0.5;
    /// The number of quiz answers that takes a threshold half way to the floor. Raising it keeps quizzes easy longer.
    double half_life = 270;

    friend bool operator==(const ProgressionOptions&, const ProgressionOptions&) = default;
};

/// The threshold of an annotator who has given this many quiz answers.
[[nodiscard]] inline double success_threshold(Expertise expertise, double answers,
                                              const ProgressionOptions& options = {}) {
    detail::check_probability("the beginner's threshold", options.beginner);
    detail::check_probability("the intermediate's threshold", options.intermediate);
    detail::check_probability("the expert's threshold", options.expert);
    detail::check_probability("floor", options.floor);
    detail::check_positive("half_life", options.half_life);
    detail::check_at_least("answers", answers, 0);
    const std::array starts{options.beginner, options.intermediate, options.expert};
    detail::check_range("expertise", static_cast<std::size_t>(expertise), 0, starts.size() - 1);
    const double start = starts[static_cast<std::size_t>(expertise)];
    return start - std::max(start - options.floor, 0.0) * (1 - std::exp2(-answers / options.half_life));
}

}  // namespace crowdsage
