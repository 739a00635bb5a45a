#pragma once

// The beta distribution, for intervals and p-values. As in core/math.hpp, the functions are templates only so that a
// file which never calls them never compiles them.

#include <cstddef>

namespace crowdsage::detail {

/// I_x(a, b): the chance that a draw from Beta(a, b) is at most x.
template <class = void>
double incomplete_beta(double a, double b, double x);

struct Interval {
    double low;
    double high;
};

/// Clopper and Pearson's exact interval for a chance of success. Without trials it is 0 to 1.
template <class = void>
Interval clopper_pearson(std::size_t successes, std::size_t trials, double confidence);

}  // namespace crowdsage::detail

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/core/detail/beta_definitions.hpp>
#endif
