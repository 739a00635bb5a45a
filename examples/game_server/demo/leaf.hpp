#pragma once

#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <string>

namespace game {

/// All that tells one invented species from another. Colour, size, spots, stalk and tilt vary from leaf to leaf.
struct LeafKind {
    static constexpr std::size_t outlines = 6;
    static constexpr std::size_t margins = 3;  // Smooth, toothed or scalloped.

    std::size_t outline;
    std::size_t margin;
    bool many_veins;
};

/// One leaf, as SVG.
[[nodiscard]] std::string draw_leaf(const LeafKind& kind, crowdsage::Random& random);

}  // namespace game
