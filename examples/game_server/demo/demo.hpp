#pragma once

#include <filesystem>

namespace game {

/// Makes a data folder of invented species, with a simulated classifier. It is the same each time, and has the items'
/// true species in truth.csv, which the server never reads.
void draw_demo(const std::filesystem::path& folder);

}  // namespace game
