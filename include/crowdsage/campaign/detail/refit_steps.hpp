#pragma once

// What passes between a refit's steps: from the campaign to the fit, and back.

#include <algorithm>
#include <crowdsage/campaign/detail/storage/values.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/inference/detail/pooled/fit/update.hpp>
#include <crowdsage/inference/method.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <crowdsage/inference/result.hpp>
#include <crowdsage/learning/features.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace crowdsage::detail {

/// What a fit needs in order to learn from features. `learned` and `given` are as in LearningState.
template <class Scalar>
struct LearningInput {
    Features features;
    LabelledFeatures examples;
    std::vector<bool> learned;
    DistributionTable<Scalar> given;
    std::size_t unused_classes = 0;
};

/// The host's priors, and the learned ones that replace them. `priors` has no row for an item that keeps the host's.
template <class Scalar>
struct LearnedPriors {
    DistributionTable<Scalar> given;
    DistributionTable<Scalar> priors;
};

/// What a refit needs of its campaign, apart from the Evidence of a full fit.
template <class Scalar>
struct RefitPlan {
    Method method = Method::pooled;
    FixedParameters fixed{};
    EvidenceMark evidence{};
    EvidenceCounts amounts{};
    std::uint64_t stops = 0;
    std::uint64_t model_age = 0;  // With `counters`, this identifies the model that the refit starts from.
    RefitCounters counters{};
    bool needed = false;
    bool full_fit_needed = false;  // The model is not a finished full fit of this evidence.
    bool keep_records = true;
    std::optional<PooledModel<Scalar>> start{};                // The model that the changes go into.
    std::shared_ptr<const pooled::Changes<Scalar>> changes{};  // Only for an incremental refit.
    std::shared_ptr<const LearningInput<Scalar>> learning{};   // Only for a full fit, once there have been features.

    [[nodiscard]] bool is_full() const noexcept { return needed && !changes; }
};

/// A SetModel or a PatchModel as bytes, since those take too long to encode while the host holds its lock.
struct EncodedModel {
    EvidenceMark evidence;
    std::uint64_t stops = 0;
    Buffer<std::uint8_t> bytes;
};

/// A full fit has a result, and an incremental one an update. There is neither if no refit was needed.
template <class Scalar>
struct RefitOutput {
    RefitPlan<Scalar> plan;
    EncodedModel change;
    RefitCounters counters;
    std::optional<InferenceResult<Scalar>> result{};
    std::optional<pooled::Update<Scalar>> update{};
    LearnedPriors<Scalar> learned{};

    [[nodiscard]] std::optional<PooledModel<Scalar>> model() const {
        return update ? std::optional(update->model) : result->model;
    }
    /// The posterior of an item that the fit has scored.
    [[nodiscard]] DistributionView<Scalar> posterior(ItemId item) const {
        if (!update) {
            return result->posterior[item];
        }
        const auto place = std::ranges::lower_bound(update->items, item) - update->items.begin();
        return update->posteriors[static_cast<std::size_t>(place)];
    }
};

}  // namespace crowdsage::detail
