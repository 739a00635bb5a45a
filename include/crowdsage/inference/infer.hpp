#pragma once

#include <concepts>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/inference/majority.hpp>
#include <crowdsage/inference/method.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <crowdsage/inference/vibcc.hpp>
#include <cstddef>

namespace crowdsage {

/// Options of infer. Each method's own function has more.
struct InferenceOptions {
    /// `pooled` is the most accurate, and the only one whose probabilities are calibrated.
    Method method = Method::pooled;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// Reports each iteration, and can stop the run.
    ProgressCallback progress{};
    /// Joins the shards of a run on several processes. Results have this shard's items.
    Communicator communicator{};
};

/// Infers each item's label with a method's defaults.
template <std::floating_point Scalar>
[[nodiscard]] InferenceResult<Scalar> infer(const Evidence<Scalar>& evidence, const InferenceOptions& options = {}) {
    const auto& [method, threads, executor, progress, communicator] = options;
    const VibccOptions vibcc{
        .threads = threads, .executor = executor, .progress = progress, .communicator = communicator};
    switch (method) {
        case Method::majority:
            return infer_majority(evidence, {.threads = threads, .executor = executor, .communicator = communicator});
        case Method::vibcc:
            return infer_vibcc(evidence, vibcc);
        case Method::vibcc2:
            return infer_vibcc2(evidence, vibcc);
        case Method::pooled:
            return infer_pooled(
                evidence,
                {.threads = threads, .executor = executor, .progress = progress, .communicator = communicator});
    }
    detail::fail("method is ", method, "; it must be majority, vibcc, vibcc2 or pooled");
}

}  // namespace crowdsage
