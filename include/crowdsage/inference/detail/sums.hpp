#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <crowdsage/core/parallel.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

// Sums whose totals do not depend on the number of threads.

namespace crowdsage::detail {

/// How many items a worker takes at a time.
inline constexpr std::size_t item_grain = 512;

/// A sum for each key, which several workers add to. They are kept in fixed point, where addition is exact, so the
/// totals do not depend on which worker took which terms. Value is a double, or a struct of nothing but doubles.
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

    /// No sum may pass `bound` in size.
    SharedSums(std::size_t keys, std::uint64_t bound, const Parallel& parallel)
        : keys_(keys),
          scale_(std::ldexp(1.0, usable_bits - static_cast<int>(std::bit_width(bound + slack)))),
          parts_(parallel.threads()) {}

    [[nodiscard]] Part part(std::size_t worker) {
        parts_[worker].resize(keys_ * width + padding);
        return {parts_[worker].data(), scale_};
    }

    [[nodiscard]] std::vector<Value> totals() const {
        std::vector<Value> totals(keys_);
        for (std::size_t key = 0; key < keys_; ++key) {
            Reals reals{};
            for (std::size_t member = 0; member < width; ++member) {
                std::int64_t sum = 0;
                for (const auto& part : parts_) {
                    sum += part.empty() ? 0 : part[key * width + member];
                }
                reals[member] = static_cast<double>(sum) / scale_;
            }
            totals[key] = std::bit_cast<Value>(reals);
        }
        return totals;
    }

private:
    static constexpr int usable_bits = 62;      // Of 64, less the sign and one for rounding.
    static constexpr std::size_t slack = 1023;  // Room above a small bound.
    static constexpr std::size_t padding = 16;  // Keeps workers off each other's cache lines.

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

}  // namespace crowdsage::detail
