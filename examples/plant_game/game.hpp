#pragma once

#include <array>
#include <crowdsage/simulation/scenario.hpp>
#include <crowdsage/simulation/world.hpp>
#include <cstddef>
#include <string_view>
#include <vector>

#include "support/dataset.hpp"

namespace plant_game {

using World = crowdsage::World<support::Scalar>;
using Table = crowdsage::DistributionTable<support::Scalar>;
using Played = crowdsage::SimulationResult<support::Scalar>;

/// In the order of crowdsage::Scenario.
inline constexpr std::array<std::string_view, 3> scenario_names{"untrained-random", "trained-random",
                                                                "trained-assigned"};
/// The classifier, a single vote, and then the order of crowdsage::Method.
inline constexpr std::array<std::string_view, 6> method_names{"classifier", "individual", "majority",
                                                              "vibcc",      "vibcc2",     "pooled"};

/// One scenario's campaign, and what each inference method makes of its evidence.
struct Outcome {
    Played played;
    /// By crowdsage::Method.
    std::vector<Table> posteriors;
    /// By method_names.
    std::vector<double> accuracies;
};

/// crowdsage::simulate(), compiled once.
[[nodiscard]] Played play(const World& world, const crowdsage::SimulationOptions& options);

[[nodiscard]] Outcome judge(const World& world, Played played, std::size_t threads);

}  // namespace plant_game
