#pragma once

#include <crowdsage/inference/detail/pooled_vote.hpp>
#include <cstddef>

namespace crowdsage::detail {

/// Twelve numbers that go through a formula side by side, in loops that compilers turn into vector instructions.
/// Unlike Eigen's arrays it mixes with plain numbers everywhere, and stays usable in an unoptimised build.
template <class Number>
struct Lanes {
    static constexpr std::size_t size = 12;

    Number lane[size];

    Lanes() = default;
    Lanes(Number value) : lane{value, value, value, value, value, value, value, value, value, value, value, value} {}

    friend Lanes operator+(Lanes a, const Lanes& b) noexcept {
        for (std::size_t i = 0; i < size; ++i) {
            a.lane[i] += b.lane[i];
        }
        return a;
    }
    friend Lanes operator-(const Lanes& a, const Lanes& b) noexcept { return a + b * Number(-1); }
    friend Lanes operator*(Lanes a, const Lanes& b) noexcept {
        for (std::size_t i = 0; i < size; ++i) {
            a.lane[i] *= b.lane[i];
        }
        return a;
    }
    friend Lanes operator/(Lanes a, const Lanes& b) noexcept {
        for (std::size_t i = 0; i < size; ++i) {
            a.lane[i] /= b.lane[i];
        }
        return a;
    }
    friend Lanes at_most(Lanes a, const Lanes& most) noexcept {
        for (std::size_t i = 0; i < size; ++i) {
            a.lane[i] = a.lane[i] < most.lane[i] ? a.lane[i] : most.lane[i];
        }
        return a;
    }
};

template <class Number>
struct NumberOf<Lanes<Number>> {
    using Type = Number;
};

}  // namespace crowdsage::detail
