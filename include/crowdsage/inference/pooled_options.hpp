#pragma once

#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/candidates.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <crowdsage/inference/progress.hpp>
#include <cstddef>

namespace crowdsage {

/// Options of infer_pooled. None needs tuning.
struct PooledOptions {
    /// Parameters to use as given instead of fitting them.
    FixedParameters fixed{};
    /// Which classes are scored one by one.
    CandidateOptions candidates{};
    /// The parameters are fitted on a sample of items with about this many pairs of a vote and a candidate class, and
    /// on four times as many with known labels. More gives slightly steadier values and takes longer.
    std::size_t tuning_pairs = 100'000;
    /// The run ends here if it has not converged.
    std::size_t max_iterations = 100;
    /// It has converged when an iteration moves at most this much probability per voted item, on average.
    double tolerance = 2e-3;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// Reports each iteration, and can stop the run.
    ProgressCallback progress{};
    /// Joins the shards of a run on several processes. Results have this shard's items.
    Communicator communicator{};
};

}  // namespace crowdsage
