#pragma once

#include <concepts>
#include <crowdsage/inference/detail/pooled/annotators.hpp>
#include <crowdsage/inference/detail/pooled/fit/fit.hpp>
#include <crowdsage/inference/detail/pooled/shared_model.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <utility>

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
    const auto model = detail::pooled::SharedModel::wrap<Scalar>(std::move(fit).run(result));
    const auto row = [model](AnnotatorId annotator, ClassId true_class) {
        auto& shared = detail::pooled::SharedModel::of(model);
        detail::check_whole(shared.stored().shards > 1, "a row of confusion");
        return shared.with_workspace([&](detail::pooled::Workspace& workspace) {
            return detail::pooled::confusion_row<Scalar>(shared.stored(), shared.leader(annotator), true_class,
                                                         workspace.scorer);
        });
    };
    result.model = model;
    result.findings = model.findings();
    result.confusion = FittedConfusion<Scalar>(detail::Unchecked{}, evidence.sizes(), row);
    return result;
}

}  // namespace crowdsage
