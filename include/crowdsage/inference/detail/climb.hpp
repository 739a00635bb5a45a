#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <span>
#include <vector>

// Newton's method for a few positive parameters. Derivatives are by the logarithm of each.

namespace crowdsage::detail {

/// Solves the leading `size` equations of a small positive definite system in place, by elimination. Eigen's LLT would
/// add seconds to the compilation of every file that includes the library.
template <class Matrix, class Vector>
void solve_leading(Matrix matrix, Vector& values, Eigen::Index size) {
    for (Eigen::Index pivot = 0; pivot < size; ++pivot) {
        for (Eigen::Index row = 0; row < size; ++row) {
            const double factor = row == pivot ? 0 : matrix(row, pivot) / matrix(pivot, pivot);
            for (Eigen::Index column = pivot; column < size; ++column) {
                matrix(row, column) -= factor * matrix(pivot, column);
            }
            values[row] -= factor * values[pivot];
        }
    }
    for (Eigen::Index row = 0; row < size; ++row) {
        values[row] /= matrix(row, row);
    }
}

/// A parameter to fit, with a normal prior on its logarithm.
struct FreeParameter {
    const ParameterField* field;
    double centre;
    double spread;
    double least = 0;  // The fit goes no lower, though the caller may.
};

/// Adds the parameter to the list unless the caller has fixed it.
inline void set_free(std::vector<FreeParameter>& free, double PooledParameters::*value, const FixedParameters& fixed,
                     double centre, double spread, double least = 0) {
    const ParameterField& field = *std::ranges::find(parameter_fields, value, &ParameterField::value);
    if (!(fixed.*field.fixed)) {
        free.push_back({&field, centre, spread, least});
    }
}

/// The sums over items of the log likelihood's gradient and of its outer product, which stands in for the curvature
/// (Berndt, Hall, Hall and Hausman).
struct Slopes {
    static constexpr int most = 12;
    static constexpr double step = 0.01;  // Of the finite differences.
    using Vector = Eigen::Matrix<double, most, 1>;
    using Matrix = Eigen::Matrix<double, most, most>;

    Vector gradient = Vector::Zero();
    Matrix curvature = Matrix::Zero();

    void add(const Vector& item) {
        gradient += item;
        double* cell = curvature.data();
        for (const double column : std::span(item.data(), most)) {
            for (const double row : std::span(item.data(), most)) {
                *cell++ += row * column;
            }
        }
    }
    void operator+=(const Slopes& other) {
        gradient += other.gradient;
        curvature += other.curvature;
    }

    [[nodiscard]] static PooledParameters nudged(PooledParameters parameters, const FreeParameter& free) {
        parameters.*free.field->value *= std::exp(step);
        return parameters;
    }
};

/// Climbs the log posterior. Where the model fits badly the outer product understates the curvature and steps
/// overshoot, so each parameter's curvature is raised by what its last overshoot showed.
class Climber {
public:
    /// The next slopes belong to other counts, and cannot be compared with the last.
    void restart() { move_.setZero(); }

    /// Takes one step, unless it would gain less than `least_gain`. Returns the gain, or 0.
    double climb(Slopes slopes, std::span<const FreeParameter> free, double least_gain, PooledParameters& parameters) {
        const auto count = static_cast<Eigen::Index>(free.size());
        for (Eigen::Index i = 0; i < count; ++i) {
            const FreeParameter& each = free[static_cast<std::size_t>(i)];
            const double precision = 1 / (each.spread * each.spread);
            slopes.gradient[i] -= precision * std::log(parameters.*each.field->value / each.centre);
            if (slopes.gradient[i] < 0 && parameters.*each.field->value <= each.least) {
                slopes.gradient[i] = 0;  // It is held at its bound, and the others move without it.
                for (Eigen::Index other = 0; other < count; ++other) {
                    slopes.curvature(i, other) = slopes.curvature(other, i) = 0;
                }
            }
            if (slopes.gradient[i] * move_[i] < 0 && gradient_[i] * move_[i] > 0) {
                stiffness_[i] = std::min(stiffness_[i] * std::min(1 - slopes.gradient[i] / gradient_[i], 2.0), 3.0);
            }
            slopes.curvature(i, i) = slopes.curvature(i, i) * stiffness_[i] + precision;
        }
        move_ = gradient_ = slopes.gradient;
        solve_leading(slopes.curvature, move_, count);
        const double gain = move_.dot(gradient_) / 2;
        if (!std::isfinite(gain) || gain < least_gain) {
            restart();
            return 0;
        }
        for (Eigen::Index i = 0; i < count; ++i) {
            const FreeParameter& each = free[static_cast<std::size_t>(i)];
            const ParameterField& field = *each.field;
            const double factor = std::exp(std::clamp(move_[i], -1.0, 1.0));
            parameters.*field.value =
                std::clamp(parameters.*field.value * factor, std::max(field.lowest, each.least), field.highest);
        }
        return gain;
    }

private:
    Slopes::Vector gradient_ = Slopes::Vector::Zero();
    Slopes::Vector move_ = Slopes::Vector::Zero();
    Slopes::Vector stiffness_ = Slopes::Vector::Ones();
};

}  // namespace crowdsage::detail
