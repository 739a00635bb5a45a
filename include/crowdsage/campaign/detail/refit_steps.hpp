#pragma once

// What passes between a refit's steps: from the campaign to the fit, and back.

#include <crowdsage/campaign/detail/storage/evidence_mark.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/inference/method.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <cstdint>
#include <optional>

namespace crowdsage::detail {

/// What a fit needs of its campaign, apart from the evidence.
template <class Scalar>
struct RefitOrder {
    Method method = Method::pooled;
    EvidenceMark evidence{};
    std::uint64_t stops = 0;
    std::optional<PooledModel<Scalar>> start{};
    bool needed = false;
    bool keep_records = true;
};

/// A SetModel as bytes, since a model takes too long to encode while the host holds its lock.
struct EncodedModel {
    EvidenceMark evidence;
    std::uint64_t stops = 0;
    Buffer<std::uint8_t> bytes;
};

}  // namespace crowdsage::detail
