#pragma once

// The function of simulation/simulate.hpp.

#include <crowdsage/simulation/detail/game.hpp>
#include <crowdsage/simulation/simulate.hpp>

namespace crowdsage {

template <class Scalar>
SimulationResult<Scalar> simulate(const World<Scalar>& world, const SimulationOptions& options) {
    detail::check_range("scenario", static_cast<int>(options.scenario), 0,
                        static_cast<int>(Scenario::trained_assigned));
    detail::check_options(options.policy);
    detail::check_options(options.crowd);
    detail::check_range("votes_per_item", options.votes_per_item, 0, 1e6);
    detail::check_range("days", options.days, 0, 1e6);
    detail::check_range("rounds", options.rounds, 1, 1'000'000);
    return detail::Game<Scalar>(world, options).play();
}

}  // namespace crowdsage
