#pragma once

// Trying a policy on a simulated crowd.

#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/simulation/crowd.hpp>
#include <crowdsage/simulation/scenario.hpp>
#include <crowdsage/simulation/world.hpp>

namespace crowdsage {

/// Runs a whole Campaign with simulated annotators. One seed gives the same people at the same times under any policy.
/// No expert is simulated, so an item that needs one keeps its likeliest class.
template <class Scalar>
[[nodiscard]] SimulationResult<Scalar> simulate(const World<Scalar>& world, const SimulationOptions& options = {});

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/simulation/detail/simulate_definitions.hpp>
#endif
