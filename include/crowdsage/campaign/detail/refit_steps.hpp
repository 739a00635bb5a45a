#pragma once

// What passes between a refit's steps: from the campaign to the fit, and back.

#include <crowdsage/campaign/detail/storage/evidence_mark.hpp>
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
struct LearningOrder {
    Features features;
    LabelledFeatures examples;
    std::vector<bool> learned;
    DistributionTable<Scalar> given;
    std::size_t unused_classes = 0;
};

/// The host's priors, and those that take their place. The second has no row for an item that keeps the host's.
template <class Scalar>
struct LearnedPriors {
    DistributionTable<Scalar> given;
    DistributionTable<Scalar> priors;
};

/// What a fit needs of its campaign, apart from the evidence.
template <class Scalar>
struct RefitOrder {
    Method method = Method::pooled;
    FixedParameters fixed{};
    EvidenceMark evidence{};
    Amounts amounts{};
    std::uint64_t stops = 0;
    std::uint64_t model_age = 0;  // These two tell which model it starts from.
    Upkeep upkeep{};
    std::optional<PooledModel<Scalar>> start{};                // The model that the changes go into.
    std::shared_ptr<const pooled::Changes<Scalar>> changes{};  // Null if it must be a full fit.
    bool needed = false;
    bool keep_records = true;
    std::shared_ptr<const LearningOrder<Scalar>> learning{};  // Null if the campaign has never had features.
};

/// A SetModel or a PatchModel as bytes, since those take too long to encode while the host holds its lock.
struct EncodedModel {
    EvidenceMark evidence;
    std::uint64_t stops = 0;
    Buffer<std::uint8_t> bytes;
};

/// It has a result or an update, or neither if no refit was needed.
template <class Scalar>
struct Fitted {
    RefitOrder<Scalar> order;
    EncodedModel change;
    Upkeep upkeep;
    std::optional<InferenceResult<Scalar>> result;
    std::optional<pooled::Update<Scalar>> update;
    LearnedPriors<Scalar> learned{};

    [[nodiscard]] std::optional<PooledModel<Scalar>> model() const {
        return update ? std::optional(update->model) : result->model;
    }
};

}  // namespace crowdsage::detail
