#pragma once

#include <algorithm>
#include <array>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <crowdsage/learning/detail/model.hpp>
#include <cstddef>
#include <span>
#include <vector>

// Fits the settings to how teachers fare when each is left out: "Settings" in docs/model.md.
namespace crowdsage::detail::learning {

/// The ridges that are tried.
inline constexpr std::array ridges{1.0, 4.0, 16.0, 64.0};
/// The default of each setting is worth this many teachers.
inline constexpr double assumed_teachers = 10;
/// The standard deviation of the prior of the logarithm of `sharpness`.
inline constexpr double sharpness_spread = 1;

/// Where votes miss as if at random, the classifier is blamed for this share of all votes before the voters are.
inline constexpr double usual_floor = 0.05;
/// A class with more teachers than this has no more say in the likeness, nor its examples in anything.
inline constexpr double ample_teachers = 20;

[[nodiscard]] inline double ample_share(const ClassSums& sums, const Point& point) {
    return std::min(ample_teachers / sums.teachers_of(point.label), 1.0);
}

/// Teachers whose class has others. Voted ones and the rest are drawn apart, so that neither crowds the other out.
[[nodiscard]] inline std::vector<Point> draw_held_out(std::span<const Point> points, const ClassSums& sums) {
    constexpr std::size_t most_scores = 2'000'000;
    const std::size_t count = std::clamp<std::size_t>(most_scores / sums.labels.size(), 250, 2000);
    std::vector<Point> held_out;
    for (const bool voted : {false, true}) {
        const std::vector<Point> drawn = draw(points, count, [&](const Point& point) {
            if (point.weight == 0 || (point.source == Source::votes) != voted || sums.is_alone(point)) {
                return 0.0;
            }
            return point.source == Source::example ? ample_share(sums, point) : 1;
        });
        held_out.insert(held_out.end(), drawn.begin(), drawn.end());
    }
    return held_out;
}

/// The settings that need no features. By Good and Turing's rule, an item is of a class without a teacher as often as a
/// labelled one is its class's only teacher.
[[nodiscard]] inline LearnedSettings count_settings(std::span<const Point> points, const ClassSums& sums,
                                                    std::size_t classes) {
    double items = 0;
    double alone = 0;
    for (const Point& point : points) {
        items += point.items();
        alone += sums.is_alone(point) ? point.items() : 0;
    }
    const auto all = static_cast<double>(std::max(classes, sums.labels.size()));
    return {.unseen = pool(alone, items, 1 - static_cast<double>(sums.slots()) / all, assumed_teachers),
            .assumed_items = 1 + items / all};
}

/// How the held-out points fare under some settings.
struct Outcome {
    LearnedSettings settings;
    double log_probability = 0;
    double agreement = 0;
    Eigen::ArrayXd by_point{};  ///< The terms of log_probability.
};

/// Fits a model's settings other than the ridge. Borrows the model and the held-out points.
class Tuning {
public:
    /// Fits the model's likeness: the mean product of a held-out point with the other teachers of its class.
    Tuning(Model& model, std::span<const Point> held_out) : model_(model), held_out_(held_out) {
        const Eigen::MatrixXf z = model.whitening(model.scaling(held_out));
        double products = 0;
        double weights = 0;
        for (Eigen::Index column = 0; column < z.cols(); ++column) {
            const Point& point = held_out[static_cast<std::size_t>(column)];
            const Eigen::Index own = model.sums.slot_of(point.label);
            const double weight = point.source == Source::example ? 1 : point.weight * ample_share(model.sums, point);
            products += weight * z.col(column).dot(model.sums.vectors.col(own) - point.weight * z.col(column)) /
                        (model.sums.weights[own] - point.weight);
            weights += weight;
        }
        model.settings.likeness =
            std::clamp(pool(products, weights, LearnedSettings().likeness, assumed_teachers), 1e-3, 0.99);
        scorer_ = Scorer(model);
        scorer_.load(held_out, z);
    }

    /// The outcome at the likeliest sharpness.
    [[nodiscard]] Outcome best() {
        const double usual = LearnedSettings().sharpness;
        const auto loss = [&](double step) {
            return step * step / (2 * sharpness_spread * sharpness_spread) - at(usual * std::exp(step)).log_probability;
        };
        return at(usual * std::exp(boost::math::tools::brent_find_minima(loss, -4.0, 4.0, 8).first));
    }

    /// The outcome at one sharpness, with the floor fitted by EM. Wrong votes would raise the floor, so votes have one
    /// of their own, and up to the default floor of that is blamed on the voters. The rest is the prior of the
    /// classifier's floor, which examples and known labels then move.
    [[nodiscard]] Outcome at(double sharpness) {
        constexpr int rounds = 30;
        const auto count = std::ssize(held_out_);
        Eigen::ArrayXd own(count), weights(count), voted(count), known(count), hits(count);
        for (Eigen::Index at = 0; at < count; ++at) {
            const Point& point = held_out_[static_cast<std::size_t>(at)];
            const Eigen::ArrayXf& odds = scorer_.odds(static_cast<std::size_t>(at), sharpness);
            const float given = odds[model_.sums.slot_of(point.label)];
            own[at] = given / odds.sum();
            hits[at] = given >= 1 ? 1 : 0;
            weights[at] = point.weight;
            known[at] = point.source == Source::known ? 1 : 0;
            voted[at] = point.source == Source::votes ? 1 : 0;
        }
        Outcome found{model_.settings};
        found.settings.sharpness = sharpness;
        double& floor = found.settings.floor;
        double vote_floor = floor;
        Eigen::ArrayXd probabilities;
        double least = 0;
        for (int round = 0; round < rounds; ++round) {
            const Eigen::ArrayXd floors = floor + (vote_floor - floor) * voted;
            const Eigen::ArrayXd even = floors / static_cast<double>(model_.sums.slots());
            probabilities = (1 - floors) * own + even;
            const Eigen::ArrayXd missed = weights * even / probabilities;
            vote_floor =
                pool((missed * voted).sum(), (weights * voted).sum(), LearnedSettings().floor, assumed_teachers);
            // The floor starts from two misses, since a few hundred hits do not show that there are none.
            const double assumed = std::clamp(usual_floor, vote_floor - LearnedSettings().floor, vote_floor);
            floor = pool((missed * (1 - voted)).sum(), (weights * (1 - voted)).sum(), count > 0 ? assumed : floor,
                         2 / usual_floor);
            least = pool((missed * known).sum(), known.sum(), vote_floor - LearnedSettings().floor, assumed_teachers);
        }
        floor = std::max(floor, least);  // Examples may be easier than the items, so they cannot clear it of that.
        found.by_point = weights * probabilities.log();
        found.log_probability = found.by_point.sum();
        found.agreement = count > 0 ? hits.mean() : 0;
        return found;
    }

    /// Whether the features predict the held-out points better than chance and the classes' sizes do, by more than two
    /// fitted numbers would by luck (Schwarz's criterion). If enough of the points are items, they must show it too.
    [[nodiscard]] bool is_useful(const Outcome& outcome) {
        constexpr double enough_items = 30;
        const Eigen::ArrayXd by_sizes = at(0).by_point;
        const auto passes = [&](bool with_examples, double enough) {
            double weight = 0;
            double found = 0;
            double sizes = 0;
            for (Eigen::Index at = 0; at < by_sizes.size(); ++at) {
                if (const Point& point = held_out_[static_cast<std::size_t>(at)];
                    with_examples || point.source != Source::example) {
                    weight += point.weight;
                    found += outcome.by_point[at];
                    sizes += by_sizes[at];
                }
            }
            const double chance = -weight * std::log(static_cast<double>(model_.sums.slots()));
            return weight < enough || found - std::max(sizes, chance) + 1 > std::log1p(weight);
        };
        return passes(/*with_examples=*/true, 0) && passes(/*with_examples=*/false, enough_items);
    }

private:
    const Model& model_;
    std::span<const Point> held_out_;
    Scorer scorer_{model_};
};

}  // namespace crowdsage::detail::learning
