#pragma once

// The functions of core/math.hpp that call Boost.Math.

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <crowdsage/core/detail/math_policy.hpp>
#include <crowdsage/core/math.hpp>

namespace crowdsage::detail {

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

}  // namespace crowdsage::detail
