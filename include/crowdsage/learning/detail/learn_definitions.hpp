#pragma once

#include <algorithm>
#include <crowdsage/learning/detail/own_voters.hpp>
#include <crowdsage/learning/detail/tuning.hpp>
#include <crowdsage/learning/learn.hpp>
#include <memory>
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
struct Candidate {
    Model model;
    Outcome outcome{};
    bool useful = true;
};

/// `start` has no whitening yet, and its sums are not whitened.
[[nodiscard]] inline Candidate best_candidate(const Model& start, std::span<const Lesson> sample,
                                              std::span<const Lesson> trials, const LearnOptions& options,
                                              const Parallel& parallel) {
    const Eigen::MatrixXf scaled = start.scaling(sample);
    const Eigen::MatrixXf covariance = covariance_of(scaled, parallel);
    std::vector<Candidate> candidates(trials.empty() ? 1 : ridges.size(), {start});
    parallel.for_blocks(candidates.size(), [&](std::size_t place, std::size_t /*worker*/) {
        auto& [model, outcome, useful] = candidates[place];
        model.settings.ridge = trials.empty() ? model.settings.ridge : ridges[place];
        model.whitening = Whitening::of(covariance, model.settings.ridge,
                                        scaled.leftCols(std::min<Eigen::Index>(scaled.cols(), batch_size)));
        model.sums.vectors = model.whitening(std::move(model.sums.vectors));
        if (!options.settings) {
            Tuning tuning(model, trials);
            outcome = tuning.best();
            useful = tuning.is_useful(outcome);
            model.settings = outcome.settings;
        }
    });
    return std::move(
        *std::ranges::max_element(candidates, {}, [](const Candidate& each) { return each.outcome.log_probability; }));
}

}  // namespace detail::learning

template <std::floating_point Scalar>
Learned<Scalar> learn_classifier(const Evidence<Scalar>& evidence, const Features& features,
                                 const LabelledFeatures& examples, const LearnOptions& options) {
    using namespace detail::learning;
    check_input(evidence, features, examples, options);
    const Parallel parallel(options.threads, options.executor);
    const VoteTable votes(evidence, parallel);
    const std::vector<Lesson> lessons = lessons_of(evidence, votes, features, examples);
    const std::vector<Lesson> sample = draw_space_sample(lessons);
    Learned<Scalar> learned{.scores = {evidence.items(), evidence.classes()}};
    if (sample.empty()) {
        return learned;
    }
    Model start{evidence.classes(), {}, Scaling::of(sample), {}, {}};
    start.sums = ClassSums::of(lessons, start.classes, start.scaling, parallel);
    learned.teachers = static_cast<std::size_t>(std::ranges::count_if(lessons, &Lesson::weight));
    learned.taught_classes = start.sums.labels.size();
    if (learned.taught_classes < 2) {
        return learned;
    }
    start.settings =
        options.settings.value_or(count_settings(lessons, start.sums, start.classes - options.unused_classes));
    const std::vector<Lesson> trials = options.settings ? std::vector<Lesson>() : draw_trials(lessons, start.sums);
    Candidate best = best_candidate(start, sample, trials, options, parallel);
    learned.agreement = trials.empty() ? std::nullopt : std::optional(best.outcome.agreement);
    if (best.useful) {
        Model& model = best.model;
        model.examples = model.whitening(model.scaling(std::span(lessons).subspan(evidence.items())));
        for (Eigen::Index column = 0; column < model.examples.cols(); ++column) {
            model.examples.col(column).normalize();
            const Lesson& example = lessons[evidence.items() + static_cast<std::size_t>(column)];
            model.example_labels.push_back(example.weight > 0 ? example.label : no_class);
        }
        learned.scores = score_all<Scalar>(model, std::span(lessons).first(evidence.items()), parallel);
        flatten_for_own_voters(learned.scores, votes, lessons, model.sums);
        learned.scores.set_held_out(true);
        learned.classifier.emplace(std::make_shared<const Model>(std::move(model)));
    }
    return learned;
}

}  // namespace crowdsage
