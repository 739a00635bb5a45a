#pragma once

// Names one state of a campaign's evidence.

#include <cstdint>

namespace crowdsage::detail {

/// A campaign's evidence at one moment.
struct EvidenceMark {
    std::uint64_t age = 0;   // The number of the last commit that changed it.
    std::uint64_t hash = 0;  // Of all the changes to it so far.

    friend bool operator==(const EvidenceMark&, const EvidenceMark&) = default;
};

}  // namespace crowdsage::detail
