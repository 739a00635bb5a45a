#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/learning/detail/points.hpp>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

// From features to the space in which classes are compared: "The space" in docs/model.md. No label has a say in it.
// In all matrices a vector is a column.
namespace crowdsage::detail::learning {

/// The most vectors from which the space is made.
inline constexpr std::size_t space_sample = 20'000;
/// Added to a vector's squared length before it is divided by its length. Vectors of a few numbers then keep theirs.
inline constexpr double length_slack = 4;

[[nodiscard]] inline auto as_array(std::span<const float> features) {
    return Eigen::Map<const Eigen::ArrayXf>(features.data(), std::ssize(features)).cast<double>();
}

/// x = u / sqrt(|u|^2 + length_slack), where u = (features - centre) * factor.
struct Scaling {
    Eigen::ArrayXd centre;
    /// 1 over the fourth root of each feature's fourth moment; 0 for a constant one. The standard deviation would
    /// inflate the features of a network that are seldom above 0.
    Eigen::ArrayXd factor;

    [[nodiscard]] static Scaling of(std::span<const Point> sample) {
        const Eigen::ArrayXd first = as_array(sample.front().features);
        const auto size = static_cast<double>(sample.size());
        Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(first.size());
        for (const Point& point : sample) {
            sum += as_array(point.features) - first;  // Exactly 0 for a constant feature.
        }
        const Eigen::ArrayXd centre = first + sum / size;
        sum.setZero();
        for (const Point& point : sample) {
            sum += (as_array(point.features) - centre).square().square();
        }
        return {centre, (sum > 0).select((sum / size).sqrt().rsqrt(), 0)};
    }

    /// A point without features gets zeros.
    [[nodiscard]] Eigen::MatrixXf operator()(std::span<const Point> points) const {
        Eigen::MatrixXf scaled = Eigen::MatrixXf::Zero(centre.size(), std::ssize(points));
        Eigen::ArrayXd u;
        for (std::size_t place = 0; place < points.size(); ++place) {
            if (!points[place].features.empty()) {
                u = (as_array(points[place].features) - centre) * factor;
                scaled.col(static_cast<Eigen::Index>(place)) =
                    (u * (1 / std::sqrt(u.square().sum() + length_slack))).cast<float>();
            }
        }
        return scaled;
    }
};

/// The vectors that make the space. A few that lie three times as far out as most would set every scale, so they are
/// left out.
[[nodiscard]] inline std::vector<Point> draw_space_sample(std::span<const Point> points) {
    std::vector<Point> sample = draw(points, space_sample, [](const Point& /*point*/) { return 1.0; });
    for (std::size_t before = 0; !sample.empty() && std::exchange(before, sample.size()) != sample.size();) {
        const Scaling scaling = Scaling::of(sample);
        const auto length = [&](const Point& point) {
            return ((as_array(point.features) - scaling.centre) * scaling.factor).matrix().norm();
        };
        std::vector<double> lengths(sample.size());
        std::ranges::transform(sample, lengths.begin(), length);
        const auto usual = lengths.begin() + std::ssize(lengths) * 9 / 10;
        std::ranges::nth_element(lengths, usual);
        std::erase_if(sample, [&](const Point& point) { return *usual > 0 && length(point) > 3 * *usual; });
    }
    return sample;
}

/// The lower half of the mean of x x', by strips of columns.
[[nodiscard]] inline Eigen::MatrixXf covariance_of(const Eigen::MatrixXf& scaled, const Parallel& parallel) {
    Eigen::MatrixXf lower = Eigen::MatrixXf::Zero(scaled.rows(), scaled.rows());
    const auto size = static_cast<std::size_t>(scaled.rows());
    parallel.for_ranges(size, 128, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        const auto first = static_cast<Eigen::Index>(begin);
        const auto width = static_cast<Eigen::Index>(end - begin);
        lower.block(first, first, scaled.rows() - first, width).noalias() =
            scaled.bottomRows(scaled.rows() - first) * scaled.middleRows(first, width).transpose();
    });
    return lower / static_cast<float>(scaled.cols());
}

/// z = L^-1 x, where L L' is in proportion to covariance + ridge * mean variance * I, and |z|^2 is 1 on average.
struct Whitening {
    Eigen::MatrixXf lower;
    /// The root mean square of the product of two unrelated vectors. Scores are measured in this.
    float noise = 1;

    /// `probes` are a few scaled vectors.
    [[nodiscard]] static Whitening of(Eigen::MatrixXf covariance, double ridge, const Eigen::MatrixXf& probes) {
        constexpr float least = 1e-12F;
        covariance.diagonal().array() += static_cast<float>(ridge) * covariance.diagonal().mean() + least;
        Whitening made{covariance.llt().matrixL()};
        const Eigen::MatrixXf z = made(probes);
        const float length = z.squaredNorm() / static_cast<float>(z.cols()) + least;
        made.lower *= std::sqrt(length);
        Eigen::MatrixXf products = z.transpose() * z / length;
        products.diagonal().setZero();
        made.noise = products.norm() / static_cast<float>(z.cols()) + least;
        return made;
    }

    [[nodiscard]] Eigen::MatrixXf operator()(Eigen::MatrixXf scaled) const {
        lower.triangularView<Eigen::Lower>().solveInPlace(scaled);
        return scaled;
    }
};

}  // namespace crowdsage::detail::learning
