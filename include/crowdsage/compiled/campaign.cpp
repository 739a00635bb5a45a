// Campaign and its refits.

#include <crowdsage/campaign/detail/campaign_definitions.hpp>
#include <crowdsage/campaign/detail/refit_definitions.hpp>

namespace crowdsage {

template class Campaign<float>;
template class Campaign<double>;
template class Refit<float>;
template class Refit<double>;

}  // namespace crowdsage
