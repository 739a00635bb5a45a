#pragma once

#include <cstddef>
#include <functional>

namespace crowdsage {

/// Where an iterative method stands.
struct Progress {
    /// The number of iterations done.
    std::size_t iteration = 0;
    /// How much probability the last iteration moved per item, on average. VIBCC and VIBCC2 stop when this is within
    /// tolerance.
    double change = 0;
};

/// Called on the calling thread after each iteration. Return false to stop early and get the result so far.
using ProgressCallback = std::function<bool(const Progress&)>;

}  // namespace crowdsage
