#pragma once

// How likely a class is to come up in quizzes.

#include <cmath>
#include <concepts>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/training/wallenius.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace crowdsage {

/// The chance that each class is in one quiz: the paper's f(p, k). Over all classes they sum to the quiz's size.
template <std::floating_point Scalar>
struct InclusionProbabilities {
    /// The chances of the distribution's listed classes, in rising order of class.
    std::vector<ClassProbability<Scalar>> listed;
    /// The chance of each unlisted class.
    Scalar unlisted_each = 0;

    /// The chance for any class, listed or not.
    [[nodiscard]] Scalar operator[](ClassId label) const noexcept {
        const auto* entry = detail::find_label(listed, label);
        return entry != nullptr ? entry->probability : unlisted_each;
    }
};

/// The chance that each class is among the `size` that sample_classes() draws, to about 1e-10.
template <class Scalar>
[[nodiscard]] InclusionProbabilities<Scalar> inclusion_probabilities(const DistributionView<Scalar>& distribution,
                                                                     std::size_t size);

/// The chance 1 - (1 - f)^q that a class with inclusion probability f is in at least one of q quizzes.
[[nodiscard]] inline double appearance_probability(double inclusion, std::uint64_t quizzes) {
    detail::check_probability("inclusion", inclusion);
    return quizzes == 0 ? 0 : -std::expm1(static_cast<double>(quizzes) * std::log1p(-inclusion));
}

/// The fewest quizzes whose appearance_probability() reaches `chance`. A chance that no number reaches is refused.
[[nodiscard]] inline std::uint64_t quizzes_needed(double inclusion, double chance) {
    detail::check_probability("inclusion", inclusion);
    detail::check_probability("chance", chance);
    if (chance <= inclusion) {
        return chance > 0 ? 1 : 0;
    }
    const double quizzes = std::log1p(-chance) / std::log1p(-inclusion);
    if (inclusion == 0 || quizzes > 0x1p63) {
        detail::fail("chance is ", chance, "; no number of quizzes reaches it when inclusion is ", inclusion);
    }
    // The margin keeps a whole number that rounding has nudged upwards from costing one more quiz.
    constexpr double margin = 1e-14;
    return static_cast<std::uint64_t>(std::ceil(quizzes * (1 - margin)));
}

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/training/detail/inclusion_definitions.hpp>
#endif
