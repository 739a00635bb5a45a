#pragma once

// Practice on a class, and how it is forgotten.

#include <cmath>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <functional>

namespace crowdsage {

/// One annotator's answers on one class.
struct Practice {
    ClassId label{};      ///< The true class of what the annotator was shown.
    double right = 0;     ///< The weight of their right answers.
    double answered = 0;  ///< The weight of all their answers to examples and items of this class.
    double time = 0;      ///< When they last practised the class, in seconds.

    friend bool operator==(const Practice&, const Practice&) = default;
};

/// A model of forgetting: the share, from 0 to 1, of a learned skill that is left when `elapsed` time has passed
/// since the practice. The function must give the same result for the same arguments, and with threads it is called
/// concurrently. An empty function forgets nothing.
using Fading = std::function<double(const Practice& practice, double elapsed)>;

/// Forgetting at a steady rate, which is slower for a class that was answered rightly more often:
/// the half-life is `half_life * (1 + right)^consolidation`, in seconds.
[[nodiscard]] inline Fading exponential_fading(double half_life, double consolidation = 1) {
    detail::check_positive("half_life", half_life);
    detail::check_at_least("consolidation", consolidation, 0);
    return [half_life, consolidation](const Practice& practice, double elapsed) {
        return std::exp2(-elapsed / (half_life * std::pow(1 + practice.right, consolidation)));
    };
}

}  // namespace crowdsage
