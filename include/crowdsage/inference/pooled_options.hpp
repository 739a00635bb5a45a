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
    /// A fit takes three passes over the items. A lower limit ends it early, and then it has not converged.
    std::size_t max_iterations = 100;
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
