#pragma once

#include <concepts>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/laplace.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>

namespace crowdsage {

/// Options of infer_majority.
struct MajorityOptions {
    /// How many votes the classifier counts as; an item without one gets that weight spread evenly. Below 1 it breaks
    /// ties, never overrules a vote, and keeps a lone vote from looking certain. At 0 the result is the vote shares.
    double classifier_weight = 0.5;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// Joins the shards of a run on several processes. Results have this shard's items.
    Communicator communicator{};
};

/// The paper's baseline: each class gets its share of an item's votes. An item without votes gets the classifier's
/// probabilities. Shares are not calibrated probabilities. Quiz answers count only towards the result's confusion.
/// A vote for a group is shared among its classes, in proportion to the shares that they have without such votes.
template <std::floating_point Scalar>
[[nodiscard]] InferenceResult<Scalar> infer_majority(const Evidence<Scalar>& evidence,
                                                     const MajorityOptions& options = {});

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/majority_definitions.hpp>
#endif
