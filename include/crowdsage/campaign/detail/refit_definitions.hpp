#pragma once

// The fit of campaign/refit.hpp. It does all that it can, since apply() and the next vote hold the host's lock.

#include <array>
#include <concepts>
#include <crowdsage/campaign/detail/storage/coding.hpp>
#include <crowdsage/campaign/refit.hpp>
#include <crowdsage/inference/classifiers.hpp>
#include <crowdsage/learning/learn.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

namespace crowdsage {
namespace detail {

/// Replaces the priors of the items that have features by what is learned from those, together with the host's priors.
template <class Scalar>
LearnedPriors<Scalar> learn_priors(Evidence<Scalar>& evidence, const LearningInput<Scalar>& input,
                                   const RefitOptions& options) {
    for (std::uint32_t id = 0; id < input.learned.size(); ++id) {
        if (input.learned[id]) {
            evidence.set_prior(ItemId{id}, input.given[ItemId{id}]);
        }
    }
    const LearnOptions learning{options.threads, options.executor, {}, input.unused_classes};
    const std::array tables{evidence.priors(),
                            learn_classifier(evidence, input.features, input.examples, learning).scores};
    const auto& [given, scores] = tables;
    LearnedPriors<Scalar> found{given, {evidence.items(), evidence.classes()}};
    if (scores.listed() == 0) {
        return found;
    }
    const Workers workers(Parallel(options.threads, options.executor));
    const DistributionTable<Scalar> mixed =
        given.listed() > 0 ? mix_classifiers<Scalar>(evidence, tables, workers).priors : scores;
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        const ItemId item{id};
        if (!scores[item].listed().empty()) {
            found.priors.set(item, mixed[item]);
        } else if (mixed[item].listed().empty() && !given[item].listed().empty()) {
            // The host's classifier has learned this item's votes. An empty row would bring its scores back.
            const ClassProbability<Scalar> even{given[item].top().label, 1 / static_cast<Scalar>(evidence.classes())};
            found.priors.set(item, std::span(&even, 1));
        } else {
            continue;
        }
        evidence.set_prior(item, found.priors[item]);
    }
    return found;
}

template <class Scalar>
void run_full_fit(RefitOutput<Scalar>& output, const Evidence<Scalar>& given, const RefitOptions& options) {
    const RefitPlan<Scalar>& plan = output.plan;
    std::optional<Evidence<Scalar>> with_learned;
    if (plan.learning) {
        output.learned = learn_priors(with_learned.emplace(given), *plan.learning, options);
    }
    const Evidence<Scalar>& evidence = with_learned ? *with_learned : given;
    PooledOptions settings{.fixed = plan.fixed, .threads = options.threads, .executor = options.executor};
    if (output.learned.priors.listed() > 0) {  // learn_priors() has dealt with scores that have learned the votes.
        settings.fixed.learned_votes = plan.fixed.learned_votes.value_or(0);
    }
    bool stopped = false;
    if (options.progress) {
        settings.progress = [&](const Progress& progress) {
            stopped = !options.progress(progress);
            return !stopped;
        };
    }
    output.result = plan.method == Method::pooled
                        ? infer_pooled(evidence, settings)
                        : infer(evidence, {plan.method, options.threads, options.executor, settings.progress});
    output.change.stops = stopped && !output.result->converged ? plan.stops + 1 : 0;
    output.counters = {.fitted = plan.amounts};
}

template <class Scalar>
SetModel model_change(const RefitOutput<Scalar>& fit) {
    const auto& model = fit.result->model;
    return {fit.change.evidence.age, fit.change.stops, model.has_value(), model ? model->save() : ModelData{}};
}

/// Runs the refit that a plan asks for. Only a full fit reads `evidence`, which may otherwise be null.
template <class Scalar>
RefitOutput<Scalar> run_refit(const RefitPlan<Scalar>& plan, const Evidence<Scalar>* evidence,
                              const RefitOptions& options) {
    if (!options.warm && plan.full_fit_needed && !plan.is_full()) {
        fail("this job holds only the new evidence, so it cannot run a full fit; begin that with begin_full_refit()");
    }
    RefitOutput<Scalar> output{plan, {plan.evidence, 0, {}}, plan.counters};
    if (!plan.needed) {
        return output;
    }
    if (plan.is_full()) {
        run_full_fit(output, *evidence, options);
    } else {
        output.update = pooled::update(*plan.start, *plan.changes, Parallel(options.threads, options.executor));
        output.counters.patched += output.update->patch.changed.size() + output.update->patch.quizzes.size();
        // Items without votes leave the patch empty, and yet the model is no longer a full fit of the evidence.
        output.counters.partial = output.counters.partial || output.counters.patched == 0;
    }
    output.counters.quiz_answers = plan.amounts.quiz_answers;
    output.plan.learning.reset();
    output.plan.changes.reset();
    if (plan.keep_records) {
        ByteWriter writer;
        if (output.update) {
            write_change(writer, PatchModel{plan.evidence.age, save(output.update->patch)});
        } else {
            write_change(writer, model_change(output));
        }
        output.change.bytes = std::move(writer).take();
    }
    return output;
}

}  // namespace detail

template <std::floating_point Scalar>
Refit<Scalar>::Refit(const detail::RefitPlan<Scalar>& plan, const Evidence<Scalar>* evidence,
                     const RefitOptions& options)
    : fitted_(std::make_shared<detail::RefitOutput<Scalar>>(detail::run_refit(plan, evidence, options))) {}

}  // namespace crowdsage
