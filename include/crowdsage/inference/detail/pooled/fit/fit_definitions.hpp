#pragma once

#include <concepts>
#include <crowdsage/inference/detail/pooled/fit/fit.hpp>
#include <crowdsage/inference/pooled.hpp>

// The definitions for pooled.hpp.
namespace crowdsage {

template <std::floating_point Scalar>
InferenceResult<Scalar> infer_pooled(const Evidence<Scalar>& evidence, const PooledOptions& options) {
    return infer_pooled(evidence, PooledModel<Scalar>(), options);
}

template <std::floating_point Scalar>
InferenceResult<Scalar> infer_pooled(const Evidence<Scalar>& evidence, const PooledModel<Scalar>& start,
                                     const PooledOptions& options) {
    detail::check_at_least("max_iterations", options.max_iterations, 1);
    detail::pooled::Fit<Scalar> fit(evidence, start.parameters(), options);
    detail::check_shards_agree(evidence, options.communicator);
    InferenceResult<Scalar> result;
    result.shards = options.communicator.shards();
    const PooledModel<Scalar> model(detail::Unchecked{}, std::move(fit).run(result));
    result.model = model;
    result.findings = model.findings();
    result.confusion = FittedConfusion<Scalar>(detail::Unchecked{}, evidence.sizes(), model);
    return result;
}

}  // namespace crowdsage
