#pragma once

#include <concepts>
#include <crowdsage/inference/detail/pooled/fit.hpp>
#include <crowdsage/inference/pooled.hpp>

// The definitions for pooled.hpp.

namespace crowdsage {
namespace detail::pooled {

/// `start` may be null.
template <class Scalar>
InferenceResult<Scalar> infer_from(const Model* start, const Evidence<Scalar>& evidence, const PooledOptions& options) {
    check_at_least("max_iterations", options.max_iterations, 1);
    check_at_least("tolerance", options.tolerance, 0);
    static_cast<void>(with_fixed({}, options.fixed));  // Refuses a bad value before any work is done.
    if (start != nullptr && !start->crowd.classes.empty()) {
        start->check_same_shard(options.communicator);
    }
    check_shards_agree(evidence, options.communicator);
    InferenceResult<Scalar> result;
    result.shards = options.communicator.shards();
    const PooledModel<Scalar> model(Unchecked{}, Fit<Scalar>(evidence, start, options).run(result));
    result.model = model;
    result.findings = model.findings();
    result.confusion = FittedConfusion<Scalar>(Unchecked{}, evidence.sizes(), model);
    return result;
}

}  // namespace detail::pooled

template <std::floating_point Scalar>
InferenceResult<Scalar> infer_pooled(const Evidence<Scalar>& evidence, const PooledOptions& options) {
    return detail::pooled::infer_from(nullptr, evidence, options);
}

template <std::floating_point Scalar>
InferenceResult<Scalar> infer_pooled(const Evidence<Scalar>& evidence, const PooledModel<Scalar>& start,
                                     const PooledOptions& options) {
    return detail::pooled::infer_from(&start.state({}), evidence, options);
}

}  // namespace crowdsage
