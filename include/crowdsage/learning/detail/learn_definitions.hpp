#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/learning/detail/tuning.hpp>
#include <crowdsage/learning/learn.hpp>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

// The definitions for learn.hpp. Start reading at learn_classifier().
namespace crowdsage {
namespace detail::learning {

template <class Scalar>
void check_input(const Evidence<Scalar>& evidence, const Features& features, const LabelledFeatures& examples,
                 const LearnOptions& options) {
    check_range("the number of rows of features", features.rows(), 0, evidence.items());
    check_range("the number of examples' labels", examples.labels.size(), examples.features.rows(), max_count);
    for (const ClassId label : examples.labels) {
        check_id("an example's label", label, evidence.classes());
    }
    if (features.size() > 0 && examples.features.size() > 0) {
        check_range("the length of the examples' features", examples.features.size(), features.size(), features.size());
    }
    check_range("unused_classes", options.unused_classes, 0, evidence.classes());
    check_settings(options.settings.value_or(LearnedSettings()));
}

/// A model with one of the ridges.
struct RidgeFit {
    Model model;
    Outcome outcome{};
    bool useful = true;
};

/// `start` has no whitening yet, and its sums are not whitened.
[[nodiscard]] inline RidgeFit best_ridge(const Model& start, std::span<const Point> sample,
                                         std::span<const Point> held_out, const LearnOptions& options,
                                         const Parallel& parallel) {
    const Eigen::MatrixXf scaled = start.scaling(sample);
    const Eigen::MatrixXf covariance = covariance_of(scaled, parallel);
    std::vector<RidgeFit> fits(held_out.empty() ? 1 : ridges.size(), {start});
    parallel.for_blocks(fits.size(), [&](std::size_t place, std::size_t /*worker*/) {
        auto& [model, outcome, useful] = fits[place];
        model.settings.ridge = held_out.empty() ? model.settings.ridge : ridges[place];
        model.whitening = Whitening::of(covariance, model.settings.ridge,
                                        scaled.leftCols(std::min<Eigen::Index>(scaled.cols(), batch_size)));
        model.sums.vectors = model.whitening(std::move(model.sums.vectors));
        if (!options.settings) {
            Tuning tuning(model, held_out);
            outcome = tuning.best();
            useful = tuning.is_useful(outcome);
            model.settings = outcome.settings;
        }
    });
    return std::move(
        *std::ranges::max_element(fits, {}, [](const RidgeFit& each) { return each.outcome.log_probability; }));
}

/// A class of which one of an item's voters has taught this share is no evidence on that item.
inline constexpr double owned_share = 0.6;

/// The part of a point that each vote for its class has taught.
[[nodiscard]] inline double part_of_each(const Point& point, std::span<const Vote> votes) {
    const bool by_votes = point.source == Source::votes && point.weight > 0;
    return by_votes ? point.weight / static_cast<double>(std::ranges::count(votes, point.label, &Vote::label)) : 0;
}

/// Keeps voters from confirming themselves by their votes on other items: "Own voters" in docs/model.md. With s the
/// largest share of an item's leading class that one of its voters has taught on other items:
///
///     p ~ p^(1 - (s / owned_share)^2), where the exponent stays just above 0, so that the classes keep their order
template <class Scalar>
void flatten_for_own_voters(DistributionTable<Scalar>& scores, const VoteTable& votes, std::span<const Point> points,
                            const ClassSums& sums) {
    const auto key = [](const Vote& vote, ClassId label) {
        return std::uint64_t{index(vote.annotator)} << 32U | index(label);
    };
    std::unordered_map<std::uint64_t, double> taught;
    for (std::uint32_t id = 0; id < scores.items(); ++id) {
        const double part = part_of_each(points[id], votes[ItemId{id}]);
        for (const Vote& vote : votes[ItemId{id}]) {
            taught[key(vote, vote.label)] += vote.label == points[id].label ? part : 0;
        }
    }
    std::vector<ClassProbability<Scalar>> listed;
    for (std::uint32_t id = 0; id < scores.items(); ++id) {
        const ItemId item{id};
        const DistributionView<Scalar> row = scores[item];
        if (row.listed().empty()) {
            continue;
        }
        const ClassId leader = std::ranges::min(row.listed(), likelier).label;
        const Point own = points[id].label == leader ? points[id] : Point();
        const double part = part_of_each(own, votes[item]);
        const auto key_of = [&](const Vote& vote) { return key(vote, vote.label); };
        double most = 0;
        for (const Vote& vote : votes[item]) {
            const auto found = taught.find(key(vote, leader));
            const bool named = std::ranges::binary_search(votes[item], key(vote, leader), {}, key_of);
            most = std::max(most, found != taught.end() ? found->second - (named ? part : 0) : 0);
        }
        if (const double share = most / (sums.weights[sums.slot_of(leader)] - own.weight) / owned_share; share > 0) {
            const double power = std::max(1 - share * share, 0.01);
            listed.assign(row.listed().begin(), row.listed().end());
            double total =
                static_cast<double>(scores.classes() - listed.size()) * std::pow(double{row.rest_each()}, power);
            for (auto& entry : listed) {
                total += entry.probability = static_cast<Scalar>(std::pow(double{entry.probability}, power));
            }
            std::ranges::for_each(
                listed, [total](auto& entry) { entry.probability = static_cast<Scalar>(entry.probability / total); });
            scores.set(item, listed);
        }
    }
}

}  // namespace detail::learning

template <std::floating_point Scalar>
Learned<Scalar> learn_classifier(const Evidence<Scalar>& evidence, const Features& features,
                                 const LabelledFeatures& examples, const LearnOptions& options) {
    using namespace detail::learning;
    check_input(evidence, features, examples, options);
    const Parallel parallel(options.threads, options.executor);
    const VoteTable votes(evidence, parallel);
    const std::vector<Point> points = points_of(evidence, votes, features, examples);
    const std::vector<Point> sample = draw_space_sample(points);
    Learned<Scalar> learned{.scores = {evidence.items(), evidence.classes()}};
    if (sample.empty()) {
        return learned;
    }
    Model start{evidence.classes(), {}, Scaling::of(sample), {}, {}};
    start.sums = ClassSums::of(points, start.classes, start.scaling, parallel);
    learned.teachers = static_cast<std::size_t>(std::ranges::count_if(points, &Point::weight));
    learned.taught_classes = start.sums.labels.size();
    if (learned.taught_classes < 2) {
        return learned;
    }
    start.settings =
        options.settings.value_or(count_settings(points, start.sums, start.classes - options.unused_classes));
    const std::vector<Point> held_out = options.settings ? std::vector<Point>() : draw_held_out(points, start.sums);
    RidgeFit best = best_ridge(start, sample, held_out, options, parallel);
    learned.agreement = held_out.empty() ? std::nullopt : std::optional(best.outcome.agreement);
    if (best.useful) {
        Model& model = best.model;
        model.examples = model.whitening(model.scaling(std::span(points).subspan(evidence.items())));
        for (Eigen::Index column = 0; column < model.examples.cols(); ++column) {
            model.examples.col(column).normalize();
            const Point& example = points[evidence.items() + static_cast<std::size_t>(column)];
            model.example_labels.push_back(example.weight > 0 ? example.label : no_class);
        }
        learned.scores = score_all<Scalar>(model, std::span(points).first(evidence.items()), parallel);
        flatten_for_own_voters(learned.scores, votes, points, model.sums);
        learned.scores.set_held_out(true);
        learned.classifier.emplace(std::make_shared<const Model>(std::move(model)));
    }
    return learned;
}

}  // namespace crowdsage
