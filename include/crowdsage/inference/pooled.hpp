#pragma once

#include <concepts>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <crowdsage/inference/pooled_options.hpp>
#include <crowdsage/inference/result.hpp>

namespace crowdsage {

/// The default method, and the one whose probabilities are meant to be taken at their word. It shares evidence from
/// the crowd to the annotator to the class, scores each vote by the other votes only, discounts annotators who do not
/// look and votes that are correlated, and fits its own parameters. docs/model.md has the equations.
template <std::floating_point Scalar>
[[nodiscard]] InferenceResult<Scalar> infer_pooled(const Evidence<Scalar>& evidence, const PooledOptions& options = {});

/// Runs `pooled` with a warm start: the search for the fitted parameters starts at those of an earlier fit. Nothing
/// else carries over, so nothing is counted twice.
template <std::floating_point Scalar>
[[nodiscard]] InferenceResult<Scalar> infer_pooled(const Evidence<Scalar>& evidence, const PooledModel<Scalar>& start,
                                                   const PooledOptions& options = {});

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/pooled/fit/fit_definitions.hpp>
#endif
