#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <crowdsage/core/parallel.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace crowdsage::detail {

/// Sums that several workers add to. They are kept in fixed point, where addition is exact, so the totals do not
/// depend on which worker took which terms.
class SharedSums {
public:
    /// One worker's share.
    class Part {
    public:
        Part(std::int64_t* cells, double scale) : cells_(cells), scale_(scale) {}
        void add(std::size_t key, double term) const noexcept {
            cells_[key] += static_cast<std::int64_t>(term * scale_);
        }

    private:
        std::int64_t* cells_;
        double scale_;
    };

    /// No sum may pass `bound` in size.
    SharedSums(std::size_t keys, std::size_t bound, const Parallel& parallel)
        : keys_(keys),
          scale_(std::ldexp(1.0, 62 - static_cast<int>(std::bit_width(bound + 1023)))),
          parts_(parallel.threads()) {}

    [[nodiscard]] Part part(std::size_t worker) {
        parts_[worker].resize(keys_ + 16);  // The margin keeps workers off each other's cache lines.
        return {parts_[worker].data(), scale_};
    }

    [[nodiscard]] std::vector<double> totals() const {
        std::vector<double> totals(keys_);
        for (std::size_t key = 0; key < keys_; ++key) {
            std::int64_t sum = 0;
            for (const auto& part : parts_) {
                sum += part.empty() ? 0 : part[key];
            }
            totals[key] = static_cast<double>(sum) / scale_;
        }
        return totals;
    }

private:
    std::size_t keys_;
    double scale_;
    std::vector<std::vector<std::int64_t>> parts_;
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
