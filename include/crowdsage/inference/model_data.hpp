#pragma once

#include <cstdint>
#include <vector>

namespace crowdsage {

/// A fitted model as two plain lists, for the host to store. The first integer is the format's version, and every
/// later release reads what this one writes.
struct ModelData {
    std::vector<std::uint32_t> integers;  ///< Store these exactly and in order.
    std::vector<double> reals;            ///< Store these in order too, and with all their bits.

    friend bool operator==(const ModelData&, const ModelData&) = default;
};

}  // namespace crowdsage
