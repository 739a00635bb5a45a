// Simulated worlds and campaigns.

#include <crowdsage/simulation/detail/simulate_definitions.hpp>
#include <crowdsage/simulation/detail/world_definitions.hpp>

namespace crowdsage {

template class World<float>;
template class World<double>;
template SimulationResult<float> simulate(const World<float>&, const SimulationOptions&);
template SimulationResult<double> simulate(const World<double>&, const SimulationOptions&);

}  // namespace crowdsage
