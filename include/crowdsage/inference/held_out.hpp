#pragma once

#include <crowdsage/core/ids.hpp>

namespace crowdsage {

/// How inference did on an item while its known label was hidden.
struct HeldOutLabel {
    /// The item whose label was hidden.
    ItemId item{};
    /// The probability of the label that inference chose; 0 for a tie or an item with no other evidence, which no
    /// threshold validates.
    double probability = 0;
    /// Whether the label that inference chose is the known one.
    bool right = false;

    friend bool operator==(const HeldOutLabel&, const HeldOutLabel&) = default;
};

}  // namespace crowdsage
