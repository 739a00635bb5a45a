// The library's calls to Boost.Math. No other source, and no user of crowdsage::compiled, includes it.

#include <crowdsage/core/detail/math_definitions.hpp>

namespace crowdsage::detail {

template double log_gamma(double);
template double digamma(double);
template double trigamma(double);
template double incomplete_beta(double, double, double);
template Interval clopper_pearson(std::size_t, std::size_t, double);

}  // namespace crowdsage::detail
