#pragma once

// Random draws that are the same with any standard library.

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <crowdsage/core/error.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <utility>

namespace crowdsage {

/// A generator of 32 or 64 uniform bits per call, such as Random, std::mt19937 or std::mt19937_64.
/// The library uses only those raw bits, so a seed gives the same draws with any standard library.
template <class Generator>
concept RandomBits = requires(Generator& generator) {
    { generator() } -> std::unsigned_integral;
    requires Generator::min() == 0;
    requires Generator::max() == std::numeric_limits<std::uint32_t>::max() ||
                     Generator::max() == std::numeric_limits<std::uint64_t>::max();
};

namespace detail {

/// The SplitMix64 finaliser: a bijection that scatters neighbouring numbers.
[[nodiscard]] constexpr std::uint64_t mix(std::uint64_t x) noexcept {
    x += 0x9e3779b97f4a7c15ULL;
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31U);
}

template <RandomBits Generator>
std::uint64_t bits(Generator& generator) {
    if constexpr (Generator::max() == std::numeric_limits<std::uint32_t>::max()) {
        const std::uint64_t high = generator();
        return (high << 32U) | generator();
    } else {
        return generator();
    }
}

}  // namespace detail

/// A fast generator whose state is four numbers that can be saved: xoshiro256++ by Blackman and Vigna.
class Random {
public:
    /// The type of one draw.
    using result_type = std::uint64_t;
    /// All that it takes to continue a sequence.
    using State = std::array<std::uint64_t, 4>;

    /// Any seed will do, and gives the same sequence on every platform.
    explicit constexpr Random(std::uint64_t seed = 0) noexcept {
        for (auto& word : state_) {
            word = seed = detail::mix(seed);
        }
    }

    /// Continues the sequence of the generator that gave this state().
    explicit Random(const State& state) : state_(state) {
        if (state == State{}) {
            detail::fail("the random state is all zeros; it must come from Random::state()");
        }
    }

    /// The lowest draw, which is 0.
    [[nodiscard]] static constexpr result_type min() noexcept { return 0; }
    /// The highest draw, which has all 64 bits set.
    [[nodiscard]] static constexpr result_type max() noexcept { return std::numeric_limits<result_type>::max(); }
    /// Save this to continue the sequence later.
    [[nodiscard]] constexpr const State& state() const noexcept { return state_; }

    /// Draws 64 uniform bits.
    constexpr result_type operator()() noexcept {
        const std::uint64_t result = std::rotl(state_[0] + state_[3], 23) + state_[0];
        const std::uint64_t shifted = state_[1] << 17U;
        state_[2] ^= state_[0];
        state_[3] ^= state_[1];
        state_[1] ^= state_[2];
        state_[0] ^= state_[3];
        state_[2] ^= shifted;
        state_[3] = std::rotl(state_[3], 45);
        return result;
    }

    friend bool operator==(const Random&, const Random&) = default;

private:
    State state_{};
};

/// The library's own draws, for programs whose seeds should give the same with any standard library, as
/// std::shuffle and the standard distributions do not.
namespace portable {

/// Uniform on the open interval (0, 1).
template <RandomBits Generator>
[[nodiscard]] double uniform(Generator& generator) {
    return (static_cast<double>(detail::bits(generator) >> 12U) + 0.5) * 0x1p-52;
}

/// Uniform on 0 .. count - 1, without bias. The count is at least 1.
template <RandomBits Generator>
[[nodiscard]] std::size_t uniform_index(Generator& generator, std::size_t count) {
    detail::check_at_least("count", count, 1);
    const std::uint64_t mask = std::numeric_limits<std::uint64_t>::max() >>
                               static_cast<unsigned>(std::countl_zero(std::uint64_t{count - 1} | 1U));
    for (;;) {
        if (const std::uint64_t draw = detail::bits(generator) & mask; draw < count) {
            return static_cast<std::size_t>(draw);
        }
    }
}

/// Puts a range with random access in an order of which all are equally likely.
template <class Range, RandomBits Generator>
void shuffle(Range&& range, Generator& generator) {
    using std::swap;
    for (std::size_t left = std::size(range); left > 1; --left) {
        swap(range[left - 1], range[portable::uniform_index(generator, left)]);
    }
}

}  // namespace portable

namespace detail {

using portable::shuffle;
using portable::uniform;
using portable::uniform_index;

template <RandomBits Generator>
double exponential(Generator& generator) {
    return -std::log(uniform(generator));
}

}  // namespace detail
}  // namespace crowdsage
