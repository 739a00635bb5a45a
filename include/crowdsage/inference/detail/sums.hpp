#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <crowdsage/inference/detail/shards/team.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

// Sums whose totals depend on neither the number of threads nor that of shards. They are kept in fixed point, where
// addition is exact, so it does not matter who adds which terms.

namespace crowdsage::detail {

/// How many items a worker takes at a time.
inline constexpr std::size_t item_grain = 512;

/// One sum of any size. Value is a double, or a struct of nothing but doubles. Terms from 2^40 on, or that
/// are not finite, come only from odd options or damaged data, and are added as doubles are.
template <class Value = double>
class Exact {
    static constexpr std::size_t width = sizeof(Value) / sizeof(std::int64_t);
    using Reals = std::array<double, width>;

public:
    void operator+=(const Value& term) noexcept {
        const auto reals = std::bit_cast<Reals>(term);
        for (std::size_t member = 0; member < width; ++member) {
            if (const double real = reals[member]; std::abs(real) < too_large) {
                const auto whole = static_cast<std::int64_t>(real);
                add(member, static_cast<std::uint64_t>(whole),
                    static_cast<std::int64_t>((real - static_cast<double>(whole)) * static_cast<double>(one)));
            } else {
                large_[member] += real;
            }
        }
    }
    void operator+=(const Exact& more) noexcept {
        for (std::size_t member = 0; member < width; ++member) {
            add(member, more.wholes_[member], more.fractions_[member]);
            large_[member] += more.large_[member];
        }
    }

    [[nodiscard]] Value value() const noexcept {
        Reals reals{};
        for (std::size_t member = 0; member < width; ++member) {
            reals[member] = static_cast<double>(static_cast<std::int64_t>(wholes_[member])) +
                            static_cast<double>(fractions_[member]) / static_cast<double>(one) + large_[member];
        }
        return std::bit_cast<Value>(reals);
    }

private:
    static constexpr int fraction_bits = 61;  // Two fractions and a sign then fit.
    static constexpr std::int64_t one = std::int64_t{1} << fraction_bits;
    static constexpr double too_large = 0x1p40;

    void add(std::size_t member, std::uint64_t whole, std::int64_t fraction) noexcept {
        fractions_[member] += fraction;
        wholes_[member] += whole + static_cast<std::uint64_t>(fractions_[member] >> fraction_bits);
        fractions_[member] &= one - 1;
    }

    std::array<std::uint64_t, width> wholes_{};  // Unsigned, so that no sum is undefined.
    std::array<std::int64_t, width> fractions_{};
    Reals large_{};
};

/// What turns terms into whole numbers, as finely as their sums allow. No shard's part of a sum may pass its `bound`.
[[nodiscard]] inline double fixed_point_scale(std::uint64_t bound, const Communicator& shards) {
    constexpr int usable_bits = 62;        // Of 64, less the sign and one for rounding.
    constexpr std::uint64_t slack = 1023;  // Room above a small bound.
    return std::ldexp(1.0, usable_bits - static_cast<int>(std::bit_width(shards.sum(bound) + slack)));
}

/// A sum for each key, which several workers add to. Value is as in Exact.
template <class Value = double>
class SharedSums {
    static constexpr std::size_t width = sizeof(Value) / sizeof(std::int64_t);
    using Reals = std::array<double, width>;

public:
    /// One worker's sums.
    class Part {
    public:
        Part(std::int64_t* cells, double scale) : cells_(cells), scale_(scale) {}
        void add(std::size_t key, const Value& term) const noexcept {
            const auto reals = std::bit_cast<Reals>(term);
            for (std::size_t member = 0; member < width; ++member) {
                cells_[key * width + member] += static_cast<std::int64_t>(reals[member] * scale_);
            }
        }

    private:
        std::int64_t* cells_;
        double scale_;
    };

    /// `bound` is as in fixed_point_scale(). The team must outlive it.
    SharedSums(std::size_t keys, std::uint64_t bound, const Team& team)
        : shards_(team.shards), keys_(keys), scale_(fixed_point_scale(bound, shards_)), parts_(team.threads()) {}

    [[nodiscard]] Part part(std::size_t worker) {
        parts_[worker].resize(keys_ * width + padding);
        return {parts_[worker].data(), scale_};
    }

    /// Over all shards.
    [[nodiscard]] std::vector<Value> totals() const {
        std::vector<std::int64_t> sums(keys_ * width);
        for (const auto& part : parts_) {
            for (std::size_t cell = 0; cell < sums.size() && !part.empty(); ++cell) {
                sums[cell] += part[cell];
            }
        }
        sums = shards_.sum_each(std::move(sums));
        std::vector<Value> totals(keys_);
        for (std::size_t key = 0; key < keys_; ++key) {
            Reals reals{};
            for (std::size_t member = 0; member < width; ++member) {
                reals[member] = static_cast<double>(sums[key * width + member]) / scale_;
            }
            totals[key] = std::bit_cast<Value>(reals);
        }
        return totals;
    }

private:
    static constexpr std::size_t padding = 16;  // Keeps workers off each other's cache lines.

    const Communicator& shards_;
    std::size_t keys_;
    double scale_;
    std::vector<std::vector<std::int64_t>> parts_;  // By worker, key and member.
};

/// Adds up term(block, worker) over blocks, in order.
template <class Sum, class Term>
Sum sum_blocks(std::size_t blocks, const Parallel& parallel, const Term& term) {
    std::vector<Sum> terms(blocks);
    parallel.for_blocks(blocks, [&](std::size_t block, std::size_t worker) { terms[block] = term(block, worker); });
    Sum sum{};
    for (const Sum& each : terms) {
        sum += each;
    }
    return sum;
}

/// Adds up term(begin, end, worker) over ranges of `grain` numbers, in order.
template <class Sum, class Term>
Sum sum_ranges(std::size_t count, std::size_t grain, const Parallel& parallel, const Term& term) {
    return sum_blocks<Sum>((count + grain - 1) / grain, parallel, [&](std::size_t block, std::size_t worker) {
        return term(block * grain, std::min(count, (block + 1) * grain), worker);
    });
}

/// The same over ranges of the items of all shards. Sum must be exact: whole numbers, and Exact for the others.
template <class Sum, class Term>
Sum sum_items(std::size_t items, const Team& team, const Term& term) {
    return team.shards.sum(sum_ranges<Sum>(items, item_grain, team, term));
}

}  // namespace crowdsage::detail
