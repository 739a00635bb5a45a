#pragma once

// How the library calls Boost.Math.

#include <boost/math/policies/policy.hpp>

namespace crowdsage::detail {

/// Boost.Math works in long double unless told not to, which is several times slower and no more accurate here.
using MathPolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace crowdsage::detail
