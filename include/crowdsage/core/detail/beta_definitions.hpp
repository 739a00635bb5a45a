#pragma once

// The functions of core/beta.hpp.

#include <boost/math/special_functions/beta.hpp>
#include <crowdsage/core/beta.hpp>
#include <crowdsage/core/detail/math_policy.hpp>
#include <cstddef>

namespace crowdsage::detail {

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
