#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <crowdsage/learning/detail/space.hpp>
#include <crowdsage/learning/settings.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Scores a vector against the classes' sums, without its own point: "Scores" in docs/model.md.
namespace crowdsage::detail::learning {

/// A row of probabilities lists at most so many classes, each with at least this share of the leader's odds.
inline constexpr std::size_t most_listed = 20;
inline constexpr float least_listed = 1e-9F;
/// The vectors that one product of matrices scores.
inline constexpr std::size_t batch_size = 256;
/// The logit of a class that cannot be the answer, and the lowest exponent that is worth taking.
inline constexpr float ruled_out = -1e30F;
inline constexpr float lowest_exponent = -60;

/// What the points add up to, for the classes that have any. A class's position among those is its slot.
struct ClassSums {
    std::vector<ClassId> labels;          ///< Rising.
    std::vector<std::uint32_t> teachers;  ///< By slot, as are the rest.
    Eigen::ArrayXf weights;
    Eigen::ArrayXf items;
    Eigen::MatrixXf vectors;

    [[nodiscard]] Eigen::Index slots() const noexcept { return std::ssize(labels); }
    /// A class's slot, or slots() if it has no teacher.
    [[nodiscard]] Eigen::Index slot_of(ClassId label) const {
        return static_cast<Eigen::Index>(detail::slot_of(labels, label));
    }
    [[nodiscard]] std::uint32_t teachers_of(ClassId taught) const {
        return teachers[static_cast<std::size_t>(slot_of(taught))];
    }
    /// Whether a point is its class's only one.
    [[nodiscard]] bool is_alone(const Point& point) const { return point.weight > 0 && teachers_of(point.label) == 1; }

    [[nodiscard]] static ClassSums of(std::span<const Point> points, std::size_t classes, const Scaling& scaling,
                                      const Parallel& parallel) {
        const auto by_class = group_by<Point>(classes, points.size(), parallel, [&](std::size_t at, const auto& emit) {
            if (points[at].weight > 0) {
                emit(index(points[at].label), points[at]);
            }
        });
        ClassSums sums;
        for (std::uint32_t id = 0; id < classes; ++id) {
            if (!by_class[id].empty()) {
                sums.labels.push_back(ClassId{id});
                sums.teachers.push_back(static_cast<std::uint32_t>(by_class[id].size()));
            }
        }
        sums.weights.resize(sums.slots());
        sums.items.resize(sums.slots());
        sums.vectors.resize(scaling.centre.size(), sums.slots());
        parallel.for_blocks(sums.labels.size(), [&](std::size_t place, std::size_t /*worker*/) {
            const std::span<const Point> own = by_class[index(sums.labels[place])];
            Eigen::VectorXd vector = Eigen::VectorXd::Zero(scaling.centre.size());
            double sampled = 0;
            for (const Point& point : own) {
                vector += (point.weight * scaling({&point, 1})).cast<double>();
                sampled += point.items();
            }
            const auto slot = static_cast<Eigen::Index>(place);
            sums.weights[slot] = static_cast<float>(total_weight(own));
            sums.items[slot] = static_cast<float>(sampled);
            sums.vectors.col(slot) = vector.cast<float>();
        });
        return sums;
    }
};

struct Model {
    std::size_t classes = 0;
    LearnedSettings settings;
    Scaling scaling;
    Whitening whitening;
    ClassSums sums;              ///< With whitened vectors.
    Eigen::MatrixXf examples{};  ///< Whitened, and of length 1.
    std::vector<ClassId> example_labels{};
};

/// Scores batches of points. Borrows the model, and keeps its buffers from one batch to the next.
class Scorer {
public:
    explicit Scorer(const Model& model)
        : model_(&model),
          lengths_(model.sums.vectors.colwise().squaredNorm()),
          shrinkage_(model.sums.weights.unaryExpr([this](float weight) { return shrink(weight); })),
          log_priors_((model.sums.items + static_cast<float>(model.settings.assumed_items)).log()) {}

    /// Finds how well each point fits each class. If a class has the weight n and the sum S, and r is the likeness:
    ///
    ///     m = S r / (1 + (n - 1) r)        fit = (z . m - |m|^2 / 2) / (r noise)
    ///
    /// A point's own class is first made to forget it: n less its weight w, and S less w z.
    void load(std::span<const Point> points, const Eigen::MatrixXf& z) {
        const ClassSums& sums = model_->sums;
        const float unit = 1 / (static_cast<float>(model_->settings.likeness) * model_->whitening.noise);
        points_ = points;
        fits_.noalias() = sums.vectors.transpose() * z;
        for (Eigen::Index column = 0; column < z.cols(); ++column) {
            const Point& point = points[static_cast<std::size_t>(column)];
            const Eigen::Index own = point.weight > 0 ? sums.slot_of(point.label) : 0;
            const float product = fits_(own, column);
            fits_.col(column) = unit * shrinkage_ * (fits_.col(column).array() - shrinkage_ * lengths_ / 2);
            if (const float w = point.weight; w > 0) {
                const float self = z.col(column).squaredNorm();
                const float k = shrink(sums.weights[own] - w);
                fits_(own, column) =
                    unit * k * (product - w * self - k * (lengths_[own] - 2 * w * product + w * w * self) / 2);
            }
        }
    }

    /// By slot, for a point that was loaded: odds ~ (items + assumed_items) exp(sharpness fit), the largest being 1.
    const Eigen::ArrayXf& odds(std::size_t position, double sharpness) {
        const ClassSums& sums = model_->sums;
        const auto fit = fits_.col(static_cast<Eigen::Index>(position)).array() * static_cast<float>(sharpness);
        odds_ = fit + log_priors_;
        if (const Point& point = points_[position]; point.weight > 0) {
            const Eigen::Index own = sums.slot_of(point.label);
            const double items = positive(sums.items[own] - point.items()) + model_->settings.assumed_items;
            odds_[own] = sums.is_alone(point) ? ruled_out : fit[own] + static_cast<float>(std::log(items));
        }
        odds_ = (odds_ - odds_.maxCoeff()).max(lowest_exponent).exp();
        return odds_;
    }

    /// Appends the leading classes of a point that was loaded, in rising order:
    ///
    ///     p = (1 - unseen) ((1 - floor) odds / sum of odds + floor / classes with a teacher)
    template <class Scalar>
    void list(std::size_t position, std::vector<ClassProbability<Scalar>>& entries) {
        const LearnedSettings& settings = model_->settings;
        const ClassSums& sums = model_->sums;
        const std::size_t taught = sums.labels.size() - (sums.is_alone(points_[position]) ? 1 : 0);
        const double seen = taught < model_->classes ? 1 - settings.unseen : 1;
        const double scale = (1 - settings.floor) / odds(position, settings.sharpness).sum();
        leaders_.clear();
        float least = least_listed;
        for (std::size_t slot = 0; slot < sums.labels.size(); ++slot) {
            if (const float each = odds_[static_cast<Eigen::Index>(slot)]; each > least) {
                leaders_.push_back({sums.labels[slot], each});
                least = leaders_.size() == 3 * most_listed ? keep_leaders() : least;
            }
        }
        keep_leaders();
        std::ranges::sort(leaders_, by_label);
        for (const auto& [label, each] : leaders_) {
            const double probability = seen * (scale * each + settings.floor / static_cast<double>(taught));
            entries.push_back({label, static_cast<Scalar>(std::min(probability, 1.0))});
        }
    }

private:
    [[nodiscard]] float shrink(float weight) const noexcept {
        const auto likeness = static_cast<float>(model_->settings.likeness);
        return likeness / (1 + (weight - 1) * likeness);
    }

    /// Returns the odds that a further class has to pass.
    float keep_leaders() {
        if (leaders_.size() <= most_listed) {
            return least_listed;
        }
        std::ranges::nth_element(leaders_, leaders_.begin() + most_listed - 1, likelier);
        leaders_.resize(most_listed);
        return leaders_.back().probability;
    }

    const Model* model_;
    Eigen::ArrayXf lengths_, shrinkage_, log_priors_;  // By slot; the lengths are squared.
    std::span<const Point> points_;
    Eigen::MatrixXf fits_;  // Slot x point.
    Eigen::ArrayXf odds_;
    std::vector<ClassProbability<float>> leaders_;
};

/// A row for each point that has features.
template <class Scalar>
[[nodiscard]] DistributionTable<Scalar> score_all(const Model& model, std::span<const Point> points,
                                                  const Parallel& parallel) {
    std::vector<Extent<Scalar>> rows(points.size());
    const auto fill = [&, scorer = Scorer(model)](std::size_t row, auto& entries) mutable {
        if (row % batch_size == 0) {
            const std::span batch = points.subspan(row, std::min(batch_size, points.size() - row));
            scorer.load(batch, model.whitening(model.scaling(batch)));
        }
        const std::size_t first = entries.size();
        if (!points[row].features.empty()) {
            scorer.list(row % batch_size, entries);
        }
        double rest = 1;
        std::ranges::for_each(std::span(entries).subspan(first), [&](const auto& entry) { rest -= entry.probability; });
        rows[row].rest = entries.size() - first < model.classes ? static_cast<Scalar>(positive(rest)) : 0;
    };
    auto listed = build_groups<ClassProbability<Scalar>>(points.size(), 2 * batch_size, parallel, fill);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row].begin = listed.offsets[row];
        rows[row].size = listed.offsets[row + 1] - listed.offsets[row];
    }
    return {Unchecked{}, model.classes, std::move(rows), std::move(listed.values)};
}

}  // namespace crowdsage::detail::learning
