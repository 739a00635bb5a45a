#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/inference/detail/pooled/model/by_slot.hpp>
#include <cstddef>
#include <span>

// The part of a long list of scores that lies outside an item's candidates.
namespace crowdsage::detail::pooled {

inline constexpr float log_of_zero = -1e6F;

/// Numbers to a power, given their logarithms.
[[nodiscard]] inline Block raised(const Block& logs, float power) {
    return (power * logs).max(-exponent_limit).exp();
}

/// Each score in the tail is tempered alone, as a candidate's is, or a class would gain by being voted for. The mass
/// that the list leaves is taken to be classes as small as its last. Reusing the object saves its allocations.
class Tail {
public:
    /// `rest` is the mass that the candidates leave. Returns whether the tail has any score.
    template <class Scalar>
    bool read(const DistributionView<Scalar>& scores, std::span<const ClassId> labels, double rest) {
        std::size_t size = 0;
        float least = 1;
        auto next = labels.begin();
        logs_.fill(scores.listed().size() / BySlot::width + 1);
        for (const auto& entry : scores.listed()) {
            next = std::find_if(next, labels.end(), [&](ClassId label) { return label >= entry.label; });
            if (entry.probability > 0 && (next == labels.end() || *next != entry.label)) {
                logs_(size) = std::max(narrow(entry.probability), 1e-30F);
                least = std::min(least, logs_(size++));
                rest -= entry.probability;
            }
        }
        for (Block& block : logs_) {
            block = block.max(1e-30F).log() + log_of_zero * (1 - block.sign());
        }
        const auto others = static_cast<double>(scores.classes() - scores.listed().size());
        unlisted_ = rest > 1e-6 ? narrow(std::min(rest / least, others)) : 0;
        each_ = unlisted_ > 0 ? narrow(rest) / unlisted_ : 0;
        return size > 0;
    }

    /// The sum of the scores, each raised to the power.
    [[nodiscard]] float tempered(float power) const {
        return sum_slots(logs_.size(), [&](std::size_t i) { return raised(logs_[i], power); }) +
               unlisted_ * std::pow(each_, power);
    }

private:
    BySlot logs_;
    float unlisted_ = 0;  // The classes that the list leaves, and the score of each.
    float each_ = 0;
};

}  // namespace crowdsage::detail::pooled
