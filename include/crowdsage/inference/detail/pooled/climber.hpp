#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

// Newton's method for some of the parameters. It works on their logarithms, so they stay positive.

namespace crowdsage::detail::pooled {

/// A parameter to fit, with a normal prior on its logarithm.
struct FreeParameter {
    const ParameterField* field;
    double centre;
    double spread;
    double least = 0;                                       // The fit goes no lower, though the caller may.
    double most = std::numeric_limits<double>::infinity();  // And no higher.

    /// A warm start may bring a value that was fixed where no fit can go: at 0, which has no logarithm, or past
    /// these limits. Such a value starts afresh.
    void bring_within_reach(PooledParameters& parameters) const noexcept {
        if (double& value = parameters.*field->value; value <= 0 || value < least || value > most) {
            value = centre;
        }
    }

    /// The parameters with this one raised by the step of the finite differences.
    [[nodiscard]] PooledParameters nudged(PooledParameters parameters) const {
        parameters.*field->value *= std::exp(nudge);
        return parameters;
    }
};

/// Adds the parameter to the list unless the caller has fixed it.
inline void set_free(std::vector<FreeParameter>& free, double PooledParameters::*value, const FixedParameters& fixed,
                     double centre, double spread, double least = 0,
                     double most = std::numeric_limits<double>::infinity()) {
    const ParameterField& field = *std::ranges::find(parameter_fields, value, &ParameterField::value);
    if (!(fixed.*field.fixed)) {
        free.push_back({&field, centre, spread, least, most});
    }
}

/// Has room for all parameters, in the order of a list of free ones, and is 0 past the end of that list.
using ParameterVector = Eigen::Matrix<double, parameter_fields.size(), 1>;
using ParameterMatrix = Eigen::Matrix<double, parameter_fields.size(), parameter_fields.size()>;

/// Solves the first `size` equations of a positive definite system; the other unknowns are 0. As a template it costs
/// nothing to compile until it is used.
template <class Matrix, class Vector>
[[nodiscard]] Vector solve_leading(const Matrix& matrix, const Vector& values, Eigen::Index size) {
    const Eigen::MatrixXd leading = matrix.topLeftCorner(size, size);
    Eigen::VectorXd unknowns = values.head(size);
    Eigen::LDLT<Eigen::MatrixXd>(leading).solveInPlace(unknowns);
    Vector result = Vector::Zero();
    result.head(size) = unknowns;
    return result;
}

/// The sums over items of the log likelihood's gradient and of its outer product, which stands in for the curvature
/// (Berndt, Hall, Hall and Hausman).
struct Slopes {
    ParameterVector gradient = ParameterVector::Zero();
    ParameterMatrix curvature = ParameterMatrix::Zero();

    void add(const ParameterVector& item, double weight = 1) {
        const ParameterVector weighted = weight * item;
        gradient += weighted;
        curvature += weighted.lazyProduct(item.transpose());
    }
    void operator+=(const Slopes& more) {
        gradient += more.gradient;
        curvature += more.curvature;
    }
};

/// Climbs the log posterior. Where the model fits badly the outer product understates the curvature and steps
/// overshoot, so each parameter's curvature is raised by what its last overshoot showed.
class Climber {
public:
    /// Takes one step, unless it would gain less than `worth`. Returns the gain, or 0.
    double climb(Slopes slopes, std::span<const FreeParameter> free, double worth, PooledParameters& parameters) {
        const auto count = static_cast<Eigen::Index>(free.size());
        for (Eigen::Index i = 0; i < count; ++i) {
            const FreeParameter& each = free[static_cast<std::size_t>(i)];
            const double value = parameters.*each.field->value;
            const double precision = 1 / (each.spread * each.spread);
            slopes.gradient[i] -= precision * std::log(value / each.centre);
            if (slopes.gradient[i] < 0 ? value <= each.least : value >= each.most) {
                slopes.gradient[i] = 0;  // It is held at its bound, and the others move without it.
                slopes.curvature.row(i).setZero();
                slopes.curvature.col(i).setZero();
            }
            if (slopes.gradient[i] * move_[i] < 0 && gradient_[i] * move_[i] > 0) {
                const double overshoot = std::min(1 - slopes.gradient[i] / gradient_[i], largest_stiffening);
                stiffness_[i] = std::min(stiffness_[i] * overshoot, largest_stiffness);
            }
            slopes.curvature(i, i) = slopes.curvature(i, i) * stiffness_[i] + precision;
        }
        gradient_ = slopes.gradient;
        move_ = solve_leading(slopes.curvature, gradient_, count);
        const double gain = move_.dot(gradient_) / 2;
        if (!std::isfinite(gain) || gain < worth) {
            return 0;
        }
        for (Eigen::Index i = 0; i < count; ++i) {
            const FreeParameter& each = free[static_cast<std::size_t>(i)];
            double& value = parameters.*each.field->value;
            value = std::clamp(value * std::exp(std::clamp(move_[i], -largest_move, largest_move)),
                               std::max(each.field->lowest, each.least), std::min(each.field->highest, each.most));
        }
        return gain;
    }

private:
    ParameterVector gradient_ = ParameterVector::Zero();  // Of the last step, as is its move.
    ParameterVector move_ = ParameterVector::Zero();
    ParameterVector stiffness_ = ParameterVector::Ones();
};

}  // namespace crowdsage::detail::pooled
