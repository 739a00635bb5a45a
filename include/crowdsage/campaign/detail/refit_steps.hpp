#pragma once

// What passes between a refit's steps: from the campaign to the fit, and back.

#include <crowdsage/campaign/detail/storage/evidence_mark.hpp>
#include <crowdsage/campaign/detail/storage/values.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/inference/detail/pooled/fit/update.hpp>
#include <crowdsage/inference/method.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstdint>
#include <optional>

namespace crowdsage::detail {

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
    std::optional<PooledModel<Scalar>> start{};  // The model that the changes go into.
    std::optional<pooled::Changes> changes{};    // Nothing if it must be a full fit.
    bool needed = false;
    bool keep_records = true;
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

    [[nodiscard]] std::optional<PooledModel<Scalar>> model() const {
        return update ? std::optional(update->model) : result->model;
    }
};

}  // namespace crowdsage::detail
