#pragma once

#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/detail/pooled/counts/patch.hpp>
#include <crowdsage/inference/detail/pooled/fit/excerpt.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <cstddef>
#include <vector>

// Brings a model up to date with a little new evidence, without a fit: "Updates" in docs/model.md.
namespace crowdsage::detail::pooled {

/// How the evidence differs from what the model has seen.
template <class Scalar>
struct Changes {
    Sizes sizes;                           ///< Of all the evidence.
    Excerpt<Scalar> items{};               ///< In rising order.
    std::vector<QuizRecord> quizzes{};     ///< The new ones.
    std::vector<AnnotatorId> forgotten{};  ///< Their quiz answers are gone.
    Excerpt<Scalar> also_scored{};         ///< Other items that are to be scored again, in rising order.
};

template <class Scalar>
struct Update {
    Patch patch;
    PooledModel<Scalar> model;
    /// The items that were scored again, in rising order, and their probabilities. None has a known label.
    std::vector<ItemId> items;
    std::vector<Distribution<Scalar>> posteriors;
};

/// The accounts of the annotators whose answers the changes take past a power of `rescoring_growth`. Their other items
/// are to be scored again.
template <class Scalar>
[[nodiscard]] std::vector<AnnotatorId> grown_accounts(const PooledModel<Scalar>& model, const Changes<Scalar>& changes);

/// The model must take patches for the evidence's taxonomy.
template <class Scalar>
[[nodiscard]] Patch make_patch(const PooledModel<Scalar>& model, const Changes<Scalar>& changes,
                               const Parallel& parallel);

/// Makes a patch, puts it in, and scores the items of the changes.
template <class Scalar>
[[nodiscard]] Update<Scalar> update(const PooledModel<Scalar>& model, const Changes<Scalar>& changes,
                                    const Parallel& parallel);

}  // namespace crowdsage::detail::pooled

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/pooled/fit/update_definitions.hpp>
#endif
