#pragma once

#include <span>
#include <string>
#include <vector>

#include "html/plot.hpp"
#include "plant_game/game.hpp"
#include "support/tables/names.hpp"

namespace plant_game {

/// The paper's Fig. 8, from accuracies by scenario and then by method_names.
[[nodiscard]] std::string accuracy_plot(const std::vector<std::vector<double>>& accuracies);

/// Precision at each 2% of recall.
[[nodiscard]] html::Series precision_series(std::string name, const World& world, const Table& table);

/// The share of right labels by the number of votes so far.
[[nodiscard]] html::Series progress_series(std::string name, const Played& played);

/// A whole page, from one outcome per scenario. Without names, classes are shown by number.
[[nodiscard]] std::string html_report(const World& world, std::span<const Outcome> outcomes, const std::string& setting,
                                      const support::Names& classes);

}  // namespace plant_game
