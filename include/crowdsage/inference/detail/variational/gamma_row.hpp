#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/math.hpp>
#include <cstddef>
#include <limits>
#include <span>

// VIBCC2's solver for the Dirichlet parameters of one confusion row.

namespace crowdsage::detail {

/// One Dirichlet parameter theta of a confusion row, with its Gamma prior. By appendix D, all the cells that have no
/// count and the same beta can be a single GammaCell whose alpha and theta are their sums.
template <class Scalar>
struct GammaCell {
    Scalar alpha;
    Scalar beta;
    Scalar theta;
};

/// The least tolerance that rounding lets solve_gamma_row reach.
template <class Scalar>
inline constexpr double finest_row_tolerance = 64.0 * std::numeric_limits<Scalar>::epsilon();

/// The limit for a row that starts from its prior, and not from an earlier iteration. Most need under a hundred.
inline constexpr std::size_t rounds_from_prior = 100'000;

/// Moves a row's theta to the fixed point of equations 26 and 31,
///     theta <- (alpha + theta (psi(theta + N) - psi(theta))) / (beta + psi(sum theta + sum N) - psi(sum theta)),
/// until no cell changes by more than the share `tolerance`. Returns whether it got there.
/// `expected_log` receives E[log pi] (equation 27) for each cell whose count is not negative; a negative count marks
/// a cell that is empty and whose value nobody needs.
template <class Scalar>
bool solve_gamma_row(std::span<GammaCell<Scalar>> cells, const double* counts, double tolerance, std::size_t rounds,
                     double* expected_log) {
    double count = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        count += std::max(counts[cell], 0.0);
    }
    for (std::size_t round = 0; round < rounds; ++round) {
        double total = 0;
        for (const auto& cell : cells) {
            total += cell.theta;
        }
        const Digammas row = digammas(total, count);
        bool settled = true;
        for (std::size_t position = 0; position < cells.size(); ++position) {
            GammaCell<Scalar>& cell = cells[position];
            double shape = cell.alpha;
            if (counts[position] >= 0) {
                const Digammas own = digammas(cell.theta, counts[position]);
                expected_log[position] = own.value - row.value;
                shape += cell.theta * own.rise;
            }
            const auto theta = static_cast<Scalar>(shape / (cell.beta + row.rise));
            settled = settled && std::abs(theta - cell.theta) <= tolerance * theta;
            cell.theta = theta;
        }
        if (settled) {
            return true;
        }
    }
    return false;
}

}  // namespace crowdsage::detail
