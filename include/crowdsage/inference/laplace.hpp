#pragma once

#include <Eigen/Core>
#include <cmath>
#include <concepts>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/math.hpp>
#include <crowdsage/inference/detail/variational/gamma_row.hpp>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace crowdsage {

/// The Gaussian approximation to one confusion row's Dirichlet parameters theta (equation 25).
/// The covariance is diag(diagonal) + factor factor^T, which takes two numbers for each cell.
template <std::floating_point Scalar>
struct LaplaceResult {
    /// The theta that maximises equation 26.
    Eigen::VectorX<Scalar> mode;
    /// The diagonal part of the covariance, one number for each cell.
    Eigen::VectorX<Scalar> diagonal;
    /// The vector whose outer product is the rest of the covariance.
    Eigen::VectorX<Scalar> factor;
    /// False if the search for the mode reached its limit on rounds.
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
    constexpr double tolerance = 1e-13;  // About what a double's rounding allows.
    const bool converged =
        detail::solve_gamma_row<double>(cells, observed.data(), tolerance, detail::rounds_from_prior, unused.data());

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
