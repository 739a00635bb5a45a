#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numbers>

// Arithmetic on eight candidates at once.
//
// Eigen fixes its instructions at compile time, and a default build has only SSE2. So for float, with GCC and Clang,
// lanes are the compiler's own vectors, and with_widest_lanes() runs them with AVX2 where the processor has it. Each
// lane gets the same roundings either way, so results do not depend on that. All other cases are Eigen's arrays.

namespace crowdsage::detail {

inline constexpr std::size_t lane_count = 8;

template <class Scalar>
struct LaneStorage {
    using Values = Eigen::Array<Scalar, lane_count, 1>;
    static constexpr bool native = false;
};

#if defined(__GNUC__)
template <>
struct LaneStorage<float> {
    using Values = float __attribute__((vector_size(lane_count * sizeof(float))));
    using Bits = std::int32_t __attribute__((vector_size(lane_count * sizeof(float))));
    static constexpr bool native = true;
};
#endif

/// It has the operators of a number, so the model's formulas take it in place of one.
template <std::floating_point Scalar>
class alignas(lane_count * sizeof(float)) Lanes {
    using Storage = LaneStorage<Scalar>;
    using Values = typename Storage::Values;

public:
    Lanes() noexcept : Lanes(Scalar(0)) {}
    /// The same in each lane. It is implicit, so that numbers and lanes mix.
    Lanes(Scalar value) noexcept {
        if constexpr (Storage::native) {
            // By way of its bits, since GCC would otherwise fill the lanes one by one where it compiles for AVX2.
            values_ = reinterpret_cast<Values>(typename Storage::Bits{} | std::bit_cast<std::int32_t>(value));
        } else {
            values_.setConstant(value);
        }
    }
    // A copy constructor of its own keeps it out of registers in calls, where code with and without AVX would differ.
    Lanes(const Lanes& other) noexcept : values_(other.values_) {}  // NOLINT(modernize-use-equals-default)
    Lanes& operator=(const Lanes&) noexcept = default;
    ~Lanes() = default;

    /// All eight values must be there to be read.
    [[nodiscard]] static Lanes load(const Scalar* values) noexcept {
        Lanes lanes;
        std::memcpy(static_cast<void*>(&lanes.values_), values, sizeof(Values));
        return lanes;
    }
    /// 1 in the first so many lanes, and 0 in the others.
    [[nodiscard]] static Lanes first(std::size_t count) noexcept {
        static constexpr std::array<Scalar, 2 * lane_count> steps{1, 1, 1, 1, 1, 1, 1, 1};
        return load(&steps[lane_count - std::min(count, lane_count)]);
    }
    /// 1 in this lane, if there is one, and 0 in the others.
    [[nodiscard]] static Lanes only(std::size_t lane) noexcept {
        static constexpr std::array<Scalar, 2 * lane_count + 1> spike{0, 0, 0, 0, 0, 0, 0, 0, 1};
        return load(&spike[lane_count - std::min(lane, lane_count)]);
    }

    [[nodiscard]] Scalar operator[](std::size_t lane) const noexcept { return values_[static_cast<int>(lane)]; }
    [[nodiscard]] Scalar sum() const noexcept {
        const Values& v = values_;
        return ((v[0] + v[4]) + (v[1] + v[5])) + ((v[2] + v[6]) + (v[3] + v[7]));
    }

    friend Lanes operator+(const Lanes& a, const Lanes& b) noexcept { return {Computed{}, a.values_ + b.values_}; }
    friend Lanes operator-(const Lanes& a, const Lanes& b) noexcept { return {Computed{}, a.values_ - b.values_}; }
    friend Lanes operator*(const Lanes& a, const Lanes& b) noexcept { return {Computed{}, a.values_ * b.values_}; }
    friend Lanes operator/(const Lanes& a, const Lanes& b) noexcept { return {Computed{}, a.values_ / b.values_}; }
    void operator+=(const Lanes& more) noexcept { values_ += more.values_; }

    [[nodiscard]] Lanes min(const Lanes& other) const noexcept {
        if constexpr (Storage::native) {
            return {Computed{}, values_ < other.values_ ? values_ : other.values_};
        } else {
            return {Computed{}, values_.min(other.values_)};
        }
    }
    [[nodiscard]] Lanes max(const Lanes& other) const noexcept {
        if constexpr (Storage::native) {
            return {Computed{}, values_ > other.values_ ? values_ : other.values_};
        } else {
            return {Computed{}, values_.max(other.values_)};
        }
    }
    friend Lanes positive(const Lanes& lanes) noexcept { return lanes.max(Lanes()); }

    /// 1 in the lanes that are above 0, and 0 in the others.
    friend Lanes above_zero(const Lanes& lanes) noexcept {
        if constexpr (Storage::native) {
            return {Computed{}, lanes.values_ > 0 ? Values{} + 1 : Values{}};
        } else {
            return {Computed{}, (lanes.values_ > 0).template cast<Scalar>()};
        }
    }

    /// Of values from 0 up. With float it is good to a few millionths, and stays between 1e-37 and 1e37.
    [[nodiscard]] Lanes pow(Scalar power) const noexcept {
        if (power == 0 || power == 1) {
            return power == 0 ? Lanes(1) : *this;
        }
        if constexpr (Storage::native) {
            return (log2() * power).exp2();
        } else {
            return {Computed{}, (values_.log() * power).exp()};
        }
    }

private:
    struct Computed {};
    template <class Expression>
    Lanes(Computed /*tag*/, const Expression& values) noexcept : values_(values) {}

    static constexpr int mantissa_bits = 23;
    static constexpr auto ln2 = std::numbers::ln2_v<Scalar>;

    /// x = 2^e m with m near 1, and ln m = 2 atanh((m - 1) / (m + 1)), whose series converges fast.
    [[nodiscard]] Lanes log2() const noexcept {
        using Bits = typename Storage::Bits;
        constexpr std::int32_t root_of_half = 0x3f3504f3;
        const auto bits = reinterpret_cast<Bits>(values_);
        const Bits exponent = (bits - root_of_half) >> mantissa_bits;
        const Lanes m{Computed{}, reinterpret_cast<Values>(bits - exponent * (1 << mantissa_bits))};
        const Lanes t = (m - 1) / (m + 1);
        const Lanes s = t * t;
        return Lanes{Computed{}, __builtin_convertvector(exponent, Values)} +
               t * ((2 / ln2 + s * (2 / (3 * ln2))) + (s * s) * (2 / (5 * ln2) + s * (2 / (7 * ln2))));
    }

    /// 2^y = 2^n exp(x), with n the nearest whole number and Taylor's series for the small x that is left.
    [[nodiscard]] Lanes exp2() const noexcept {
        using Bits = typename Storage::Bits;
        constexpr int bias = 127;
        constexpr Scalar largest = 123;
        const Lanes y = max(-largest).min(largest);
        const Bits biased = __builtin_convertvector((y + (bias + Scalar(0.5))).values_, Bits);
        const Lanes x = (y - Lanes{Computed{}, __builtin_convertvector(biased - bias, Values)}) * ln2;
        const Lanes s = x * x;
        const Lanes tail = (1 / Scalar(24) + x * (1 / Scalar(120))) + s * (1 / Scalar(720));
        return ((1 + x) + s * ((1 / Scalar(2) + x * (1 / Scalar(6))) + s * tail)) *
               Lanes{Computed{}, reinterpret_cast<Values>(biased << mantissa_bits)};
    }

    Values values_;
};

#if defined(__GNUC__) && defined(__x86_64__) && !defined(__AVX2__)

/// Compiles all of work() once more, for AVX2. Without FMA, which would round differently.
template <class Work>
__attribute__((target("avx2"), flatten)) void with_avx2(const Work& work) {
    work();
}

/// Calls work().
template <class Scalar, class Work>
void with_widest_lanes(const Work& work) {
    if constexpr (LaneStorage<Scalar>::native) {
        if (__builtin_cpu_supports("avx2")) {
            return with_avx2(work);
        }
    }
    work();
}

#else

template <class Scalar, class Work>
void with_widest_lanes(const Work& work) {
    work();
}

#endif

}  // namespace crowdsage::detail
