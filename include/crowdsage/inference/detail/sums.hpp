#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/inference/detail/shards/workers.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

// Sums over items, and sparse sums by class. Those that threads and shards share are kept in fixed point, where
// addition is exact, so it does not matter who adds which terms.

namespace crowdsage::detail {

/// How many items a worker takes at a time.
inline constexpr std::size_t item_grain = 512;

/// A sum that does not depend on the order of its terms. Value is a double, or a struct of nothing but doubles. Terms
/// from 2^40 on, or that are not finite, come only from odd options or damaged data, and are added as doubles are.
template <class Value = double>
class ExactSum {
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
    void operator+=(const ExactSum& more) noexcept {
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

/// The largest factor that turns terms into whole numbers without overflow. `bound` limits this shard's part of a sum.
[[nodiscard]] inline double fixed_point_scale(std::uint64_t bound, const Communicator& shards) {
    constexpr int usable_bits = 62;        // Of 64, less the sign and one for rounding.
    constexpr std::uint64_t slack = 1023;  // Room above a small bound.
    return std::ldexp(1.0, usable_bits - static_cast<int>(std::bit_width(shards.sum(bound) + slack)));
}

/// A sum for each key, which several workers add to.
class SharedSums {
public:
    /// One worker's sums.
    struct Part {
        std::int64_t* cells;
        double scale;

        void add(std::size_t key, double term) const noexcept { cells[key] += static_cast<std::int64_t>(term * scale); }
    };

    /// Borrows the workers. No sum of this shard's terms may exceed `bound`.
    SharedSums(std::size_t keys, std::uint64_t bound, const Workers& workers)
        : shards_(workers.shards), keys_(keys), scale_(fixed_point_scale(bound, shards_)), parts_(workers.threads()) {}

    [[nodiscard]] Part part(std::size_t worker) {
        parts_[worker].resize(keys_ + padding);
        return {parts_[worker].data(), scale_};
    }

    /// The sums over all workers and shards.
    [[nodiscard]] std::vector<double> totals() const {
        std::vector<std::int64_t> sums(keys_);
        for (const auto& part : parts_) {
            std::ranges::transform(sums, part, sums.begin(), std::plus());  // An unused part is empty.
        }
        std::vector<double> totals(keys_);
        std::ranges::transform(shards_.sum_each(std::move(sums)), totals.begin(),
                               [this](std::int64_t sum) { return static_cast<double>(sum) / scale_; });
        return totals;
    }

private:
    static constexpr std::size_t padding = 16;  // Keeps workers off each other's cache lines.

    const Communicator& shards_;
    std::size_t keys_;
    double scale_;
    std::vector<std::vector<std::int64_t>> parts_;  // By worker and key.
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

/// Calls add(begin, end, worker, sum) for ranges of items, and returns the total of the ExactSums over all shards.
template <class Value, class Add>
Value sum_items(std::size_t items, const Workers& workers, const Add& add) {
    const auto sum_range = [&](std::size_t block, std::size_t worker) {
        ExactSum<Value> sum;
        add(block * item_grain, std::min(items, (block + 1) * item_grain), worker, sum);
        return sum;
    };
    return workers.shards.sum(sum_blocks<ExactSum<Value>>((items + item_grain - 1) / item_grain, workers, sum_range))
        .value();
}

/// The grain for work on `count` keys that sets up a ClassTable for each range: enough ranges to keep the threads busy,
/// and so few that setting up costs nothing.
[[nodiscard]] inline std::size_t coarse_grain(std::size_t count) noexcept {
    constexpr std::size_t ranges = 64;
    return std::max<std::size_t>(count / ranges, 1);
}

/// Not a plain bool, which std::vector would pack.
enum class Mark : bool { unused, used };

/// A value for each id, found without hashing, and emptied in time that follows only the entries that were used.
template <class Value, Identifier Id = ClassId>
class ClassTable {
public:
    /// Empties the table and makes room for this many classes.
    void reset(std::size_t classes) {
        for (const Id label : used()) {
            values_[index(label)] = {};
            marks_[index(label)] = Mark::unused;
        }
        count_ = 0;
        if (values_.size() < classes) {
            values_ = std::vector<Value>(classes);
            marks_ = std::vector<Mark>(classes);
            used_ = std::vector<Id>(classes + 1);
        }
    }

    [[nodiscard]] bool empty() const noexcept { return count_ == 0; }
    [[nodiscard]] const Value& operator[](Id label) const noexcept { return values_[index(label)]; }

    /// The entry to add to. Whether it is new cannot be predicted, so there is no branch on that.
    [[nodiscard]] Value& use(Id label) noexcept {
        used_[count_] = label;
        count_ += marks_[index(label)] == Mark::unused ? 1 : 0;
        marks_[index(label)] = Mark::used;
        return values_[index(label)];
    }

    /// The classes that were used, in any order.
    [[nodiscard]] std::span<const Id> used() const noexcept { return std::span(used_).first(count_); }

    /// The classes that were used, in rising order.
    [[nodiscard]] std::span<const Id> sorted_classes() {
        std::sort(used_.data(), used_.data() + count_);
        return used();
    }

private:
    std::vector<Value> values_;
    std::vector<Mark> marks_;
    std::vector<Id> used_;
    std::size_t count_ = 0;
};

}  // namespace crowdsage::detail
