#pragma once

#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/detail/pooled/counts/patch.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <cstddef>
#include <vector>

// Brings a model up to date with a little new evidence, without a fit: "Updates" in docs/model.md.
namespace crowdsage::detail::pooled {

/// How the evidence differs from what the model has seen.
struct Changes {
    std::vector<ItemId> items{};  ///< In rising order.
    std::size_t first_quiz_answer = 0;
    std::vector<AnnotatorId> forgotten{};  ///< Their quiz answers are gone.
    std::vector<ItemId> also_scored{};     ///< Items that are to be scored again in any case.
};

template <class Scalar>
struct Update {
    Patch patch;
    PooledModel<Scalar> model;
    /// The items that were scored again, in rising order, and their probabilities. None has a known label.
    std::vector<ItemId> items;
    std::vector<Distribution<Scalar>> posteriors;
};

/// The model must take patches for the evidence's taxonomy.
template <class Scalar>
[[nodiscard]] Patch make_patch(const PooledModel<Scalar>& model, const Evidence<Scalar>& evidence,
                               const Changes& changes, const Parallel& parallel);

/// Makes a patch, puts it in, and scores the items that it bears on.
template <class Scalar>
[[nodiscard]] Update<Scalar> update(const PooledModel<Scalar>& model, const Evidence<Scalar>& evidence,
                                    const Changes& changes, const Parallel& parallel);

}  // namespace crowdsage::detail::pooled

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/pooled/fit/update_definitions.hpp>
#endif
