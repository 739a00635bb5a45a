#pragma once

// Paired tests of whether one method scores better than another.

#include <crowdsage/core/error.hpp>
#include <crowdsage/evaluation/truth.hpp>
#include <cstddef>
#include <span>

namespace crowdsage {

/// Whether two methods differ, from their scores on the same items, folds or seeds.
struct PairedTest {
    /// The mean of first - second. NaN without pairs.
    double mean_difference = 0;
    /// The chance of a difference at least this large, either way, if the methods were equally good.
    /// It is 1 when there are too few pairs to tell.
    double p_value = 1;
    /// The number of pairs, ties included.
    std::size_t pairs = 0;
    /// The pairs in which the first method scored higher.
    std::size_t wins = 0;
    /// The pairs in which the first method scored lower.
    std::size_t losses = 0;
};

/// Student's paired t-test. Use it for graded scores, such as average_precisions() or one figure per seed.
[[nodiscard]] inline PairedTest paired_t_test(std::span<const double> first, std::span<const double> second);

/// The exact sign test, which assumes nothing about the scores' distribution. On correctness() it is McNemar's test.
[[nodiscard]] inline PairedTest sign_test(std::span<const double> first, std::span<const double> second);

}  // namespace crowdsage

#include <crowdsage/evaluation/detail/significance_on_demand.hpp>
