#pragma once

// Special functions: the gamma function's logarithm and its derivatives, and the beta distribution.
//
// The functions that call Boost.Math are templates only so that a file which never calls them never compiles them.
// That holds as long as their callers are templates too, or stand in a *_definitions.hpp that few files need.

#include <cmath>
#include <cstddef>

namespace crowdsage::detail {

/// std::lgamma writes the global signgam, so it cannot be called from several threads.
template <class = void>
double log_gamma(double x);

template <class = void>
double digamma(double x);

template <class = void>
double trigamma(double x);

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

struct Digammas {
    double value;  // psi(x + step)
    double rise;   // psi(x + step) - psi(x)
};

/// Two digammas at the price of one, without the cancellation that subtracting them would have for a small step.
inline Digammas digammas(double x, double step) {
    // psi(x) = psi(x + 1) - 1 / x carries the argument up to where the asymptotic series is good to 1e-12.
    constexpr double large = 8;
    // Below this, four terms of the series of log(1 + ratio) are more exact than adding 1 first.
    constexpr double small_ratio = 1e-3;
    double y = x + step;
    Digammas result{0, 0};
    if (x < large) {
        // The sums of 1 / (y + i) and of 1 / ((x + i) (y + i)), each over a common denominator.
        double sum = 0;
        double below = 1;
        double rise = 0;
        double rise_below = 1;
        for (int i = 0; i < static_cast<int>(large); ++i, ++x, ++y) {
            sum = sum * y + below;
            below *= y;
            rise = rise * (x * y) + rise_below;
            rise_below *= x * y;
        }
        result = {-sum / below, step * rise / rise_below};
    }
    const auto series = [](double r) {  // log z - psi(z) for r = 1 / z
        const double s = r * r;
        return r / 2 + s * (1. / 12 - s * (1. / 120 - s * (1. / 252 - s * (1. / 240 - s * (1. / 132)))));
    };
    const double inverse_x = 1 / x;
    const double series_y = series(1 / y);
    const double ratio = step * inverse_x;
    const double log_ratio =
        ratio < small_ratio ? ratio * (1 - ratio * (1. / 2 - ratio * (1. / 3 - ratio / 4))) : std::log(1 + ratio);
    result.value += std::log(y) - series_y;
    result.rise += log_ratio + series(inverse_x) - series_y;
    return result;
}

}  // namespace crowdsage::detail

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/core/detail/math_definitions.hpp>
#endif
