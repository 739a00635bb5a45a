#pragma once

// Runs the command that turns pictures into features. docs/game.md has what such a command must do.

#include <span>
#include <string>
#include <vector>

#include "game_server/common.hpp"

namespace game {

inline constexpr std::string_view how_to_get_features =
    "install crowdsage's Python package with its extra [features], or give --features-command";

/// The Python package's command crowdsage-features if it is on the PATH, and else empty.
[[nodiscard]] std::string installed_features_command();

struct Extracted {
    FeatureSource source;                      // Named by the model's identity, a space and the model's name.
    std::vector<std::vector<float>> features;  // By picture; empty for one that it could not read.
};

/// An empty model is the command's default. It throws the last line of the command's complaint if that fails.
[[nodiscard]] Extracted extract(const std::string& command, const std::string& model,
                                std::span<const fs::path> pictures);

}  // namespace game
