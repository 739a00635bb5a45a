#pragma once

// The functions of core/math.hpp that call Boost.Math.

#include <boost/math/policies/policy.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <crowdsage/core/math.hpp>
#include <cstddef>

namespace crowdsage::detail {

/// Boost.Math works in long double unless told not to, which is several times slower and no more accurate here.
using MathPolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

template <class>
double log_gamma(double x) {
    return boost::math::lgamma(x, MathPolicy());
}

template <class>
double digamma(double x) {
    return boost::math::digamma(x, MathPolicy());
}

template <class>
double trigamma(double x) {
    return boost::math::trigamma(x, MathPolicy());
}

template <class>
double incomplete_beta(double a, double b, double x) {
    return boost::math::ibeta(a, b, x, MathPolicy());
}

template <class>
Interval clopper_pearson(std::size_t successes, std::size_t trials, double confidence) {
    // The least chance under which `count` or more of the trials would not be a surprise.
    const auto least_chance = [&](std::size_t count) {
        const auto others = static_cast<double>(trials - count);
        const double tail = (1 - confidence) / 2;
        return count > 0 ? boost::math::ibeta_inv(static_cast<double>(count), others + 1, tail, MathPolicy()) : 0.0;
    };
    return {least_chance(successes), 1 - least_chance(trials - successes)};
}

}  // namespace crowdsage::detail
