#pragma once

#include <boost/math/policies/policy.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>

namespace crowdsage::detail {

/// Boost.Math works in long double unless told not to, which is several times slower and no more accurate here.
using MathPolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

inline double digamma(double x) {
    return boost::math::digamma(x, MathPolicy());
}

inline double trigamma(double x) {
    return boost::math::trigamma(x, MathPolicy());
}

/// std::lgamma writes the global signgam, so it cannot be called from several threads.
inline double log_gamma(double x) {
    return boost::math::lgamma(x, MathPolicy());
}

}  // namespace crowdsage::detail
