#pragma once

// Paired tests of whether one method scores better than another.

#include <algorithm>
#include <cmath>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/math.hpp>
#include <crowdsage/evaluation/truth.hpp>
#include <cstddef>
#include <span>

namespace crowdsage {

/// Whether two methods differ, from their scores on the same items, folds or seeds.
struct PairedTest {
    /// The mean of first - second. NaN without pairs.
    double mean_difference = 0;
    /// The chance of a difference at least this large, either way, if the methods were equally good.
    /// The value is 1 when there are too few pairs to tell.
    double p_value = 1;
    /// The number of pairs, ties included.
    std::size_t pairs = 0;
    /// The pairs in which the first method scored higher.
    std::size_t wins = 0;
    /// The pairs in which the first method scored lower.
    std::size_t losses = 0;
};

namespace detail {

/// Everything but the p-value.
inline PairedTest compare_pairs(std::span<const double> first, std::span<const double> second) {
    if (first.size() != second.size()) {
        fail("there are ", first.size(), " first scores and ", second.size(), " second scores; they must pair up");
    }
    PairedTest test{.pairs = first.size()};
    double sum = 0;
    for (std::size_t pair = 0; pair < first.size(); ++pair) {
        sum += first[pair] - second[pair];
        if (!std::isfinite(sum)) {
            fail("pair ", pair, " has the scores ", first[pair], " and ", second[pair], "; they must be finite");
        }
        test.wins += first[pair] > second[pair] ? 1 : 0;
        test.losses += first[pair] < second[pair] ? 1 : 0;
    }
    test.mean_difference = mean_of(sum, test.pairs);
    return test;
}

}  // namespace detail

/// Student's paired t-test. Use it for graded scores, such as average_precisions() or one figure per seed.
[[nodiscard]] inline PairedTest paired_t_test(std::span<const double> first, std::span<const double> second) {
    PairedTest test = detail::compare_pairs(first, second);
    if (test.pairs < 2 || test.mean_difference == 0) {
        return test;
    }
    // With the differences scaled to a mean of 1, t^2 = n (n - 1) / scatter, and
    // P(|T| > t) = I_x((n - 1) / 2, 1 / 2) at x = (n - 1) / (n - 1 + t^2) = scatter / (scatter + n).
    double scatter = 0;
    for (std::size_t pair = 0; pair < test.pairs; ++pair) {
        const double deviation = (first[pair] - second[pair]) / test.mean_difference - 1;
        scatter += deviation * deviation;
    }
    const auto n = static_cast<double>(test.pairs);
    if (std::isfinite(scatter)) {
        test.p_value = detail::incomplete_beta((n - 1) / 2, 0.5, scatter / (scatter + n));
    }
    return test;
}

/// The exact sign test, which assumes nothing about the scores' distribution. On correctness() it is McNemar's test.
[[nodiscard]] inline PairedTest sign_test(std::span<const double> first, std::span<const double> second) {
    PairedTest test = detail::compare_pairs(first, second);
    if (test.wins != test.losses) {
        // P(X <= k) = I_{1/2}(n - k, k + 1) for n tosses of a fair coin.
        const auto fewer = static_cast<double>(std::min(test.wins, test.losses));
        const auto more = static_cast<double>(std::max(test.wins, test.losses));
        test.p_value = std::min(1.0, 2 * detail::incomplete_beta(more, fewer + 1, 0.5));
    }
    return test;
}

}  // namespace crowdsage
