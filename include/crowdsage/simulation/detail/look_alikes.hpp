#pragma once

#include <crowdsage/core/ids.hpp>
#include <vector>

namespace crowdsage::detail {

struct LookAlike {
    ClassId label;
    double similarity;  // From 0 to 1.
};

/// Each class's look-alikes, in rising order of class.
using LookAlikes = std::vector<std::vector<LookAlike>>;

}  // namespace crowdsage::detail
