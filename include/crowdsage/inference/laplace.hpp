#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/math.hpp>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace crowdsage {

namespace detail {

/// One Dirichlet parameter theta of a confusion row, with its Gamma prior. By appendix D, all the cells that have no
/// count and the same beta can be a single GammaCell whose alpha and theta are their sums.
template <class Scalar>
struct GammaCell {
    Scalar alpha;
    Scalar beta;
    Scalar theta;
};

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

}  // namespace detail

/// The Gaussian approximation to one confusion row's Dirichlet parameters theta (equation 25).
/// Its covariance is diag(diagonal) + factor factor^T, which takes one number per cell twice over.
template <std::floating_point Scalar>
struct LaplaceResult {
    /// The theta that maximises equation 26.
    Eigen::VectorX<Scalar> mode;
    Eigen::VectorX<Scalar> diagonal;
    Eigen::VectorX<Scalar> factor;
    bool converged = true;

    /// The standard deviation of each theta.
    [[nodiscard]] Eigen::VectorX<Scalar> standard_deviation() const {
        return (diagonal + factor.cwiseAbs2()).cwiseSqrt();
    }
    /// The whole matrix, cells x cells.
    [[nodiscard]] Eigen::MatrixX<Scalar> covariance() const {
        Eigen::MatrixX<Scalar> matrix = factor * factor.transpose();
        matrix.diagonal() += diagonal;
        return matrix;
    }
};

/// VIBCC2's step for one row: each theta has the prior Gamma(alpha, beta), with beta a rate, and `counts` holds the
/// expected number of answers in each cell (equation 13).
template <std::floating_point Scalar>
[[nodiscard]] LaplaceResult<Scalar> laplace_step(const Eigen::VectorX<Scalar>& alpha,
                                                 const std::type_identity_t<Eigen::VectorX<Scalar>>& beta,
                                                 const std::type_identity_t<Eigen::VectorX<Scalar>>& counts) {
    const Eigen::Index size = alpha.size();
    if (beta.size() != size || counts.size() != size) {
        detail::fail("alpha, beta and counts have ", size, ", ", beta.size(), " and ", counts.size(),
                     " cells; they must have the same number");
    }
    std::vector<detail::GammaCell<double>> cells;
    for (Eigen::Index cell = 0; cell < size; ++cell) {
        detail::check_positive("alpha", alpha[cell]);
        detail::check_positive("beta", beta[cell]);
        detail::check_at_least("count", counts[cell], 0);
        cells.push_back({alpha[cell], beta[cell], double{alpha[cell]} / beta[cell]});
    }
    if (size == 0) {
        return {};
    }
    const std::vector<double> observed(counts.begin(), counts.end());
    std::vector<double> unused(cells.size());
    const bool converged = detail::solve_gamma_row<double>(cells, observed.data(), 1e-13, 100000, unused.data());

    // The Hessian of equation 26 is -diag(1 / variance) + coupling 1 1^T; Sherman-Morrison inverts it.
    Eigen::VectorXd mode(size);
    Eigen::VectorXd variance(size);
    for (Eigen::Index position = 0; position < size; ++position) {
        const auto& cell = cells[static_cast<std::size_t>(position)];
        mode[position] = cell.theta;
        variance[position] = 1 / (detail::trigamma(cell.theta) + cell.alpha / (cell.theta * cell.theta));
    }
    const double coupling = detail::trigamma(mode.sum());
    const Eigen::VectorXd factor = variance * std::sqrt(coupling / (1 - coupling * variance.sum()));
    return {mode.cast<Scalar>(), variance.cast<Scalar>(), factor.cast<Scalar>(), converged};
}

}  // namespace crowdsage
