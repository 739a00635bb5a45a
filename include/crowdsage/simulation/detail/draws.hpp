#pragma once

// The simulation's generators and distributions.

#include <algorithm>
#include <cmath>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <vector>

namespace crowdsage::detail {

/// Each part of a simulation draws from its own generator, so that changing one leaves the others as they were.
enum class Stream : std::uint8_t {
    classes,
    classifier,
    photos,
    traits,
    behaviour,
    visits,
    lacking,
    accepting,
    following,
    accounts
};

[[nodiscard]] inline Random stream(std::uint64_t seed, Stream purpose, std::uint64_t member = 0) noexcept {
    return Random(mix(mix(seed) + static_cast<std::uint64_t>(purpose)) + member);
}

[[nodiscard]] inline bool happens(double chance, Random& random) {
    return uniform(random) < chance;
}

/// Whether someone is among the `share` who have a trait, by a generator that decides nothing else.
[[nodiscard]] inline bool has_trait(double share, Random random) {
    return share > 0 && happens(share, random);
}

/// Box and Muller's transform.
[[nodiscard]] inline double normal(Random& random) {
    const double radius = std::sqrt(2 * exponential(random));
    return radius * std::cos(2 * std::numbers::pi * uniform(random));
}

/// Draws positions in proportion to their weights, of which at least one is above 0.
class WeightedChoice {
public:
    explicit WeightedChoice(std::vector<double> weights) : sums_(std::move(weights)) {
        std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
    }

    [[nodiscard]] std::size_t operator()(Random& random) const {
        const double point = uniform(random) * sums_.back();
        return static_cast<std::size_t>(std::upper_bound(sums_.begin(), sums_.end() - 1, point) - sums_.begin());
    }

private:
    std::vector<double> sums_;
};

}  // namespace crowdsage::detail
