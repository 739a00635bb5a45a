#pragma once

// The fit of campaign/refit.hpp.

#include <array>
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

template <class Scalar>
InferenceResult<Scalar> fit_fully(const Evidence<Scalar>& evidence, Method method, const FixedParameters& fixed,
                                  const RefitOptions& options) {
    if (method != Method::pooled) {
        return infer(evidence, {method, options.threads, options.executor, options.progress});
    }
    return infer_pooled(
        evidence,
        {.fixed = fixed, .threads = options.threads, .executor = options.executor, .progress = options.progress});
}

/// Replaces the priors of the items that have features by what is learned from those, together with the host's priors.
template <class Scalar>
LearnedPriors<Scalar> learn_priors(Evidence<Scalar>& evidence, const LearningOrder<Scalar>& order,
                                   const RefitOptions& options) {
    for (std::uint32_t id = 0; id < order.learned.size(); ++id) {
        if (order.learned[id]) {
            evidence.set_prior(ItemId{id}, order.given[ItemId{id}]);
        }
    }
    const LearnOptions learning{options.threads, options.executor, {}, order.unused_classes};
    const std::array tables{evidence.priors(),
                            learn_classifier(evidence, order.features, order.examples, learning).scores};
    const auto& [given, scores] = tables;
    LearnedPriors<Scalar> found{given, {evidence.items(), evidence.classes()}};
    if (scores.listed() == 0) {
        return found;
    }
    const Team team(Parallel(options.threads, options.executor));
    const DistributionTable<Scalar> mixed =
        given.listed() > 0 ? mix_classifiers<Scalar>(evidence, tables, team).priors : scores;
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
SetModel model_change(const Fitted<Scalar>& fitted) {
    const auto& model = fitted.result->model;
    return {fitted.change.evidence.age, fitted.change.stops, model.has_value(), model ? model->save() : ModelData{}};
}

/// Does all that it can here, since apply() and the next vote hold the host's lock.
template <class Scalar>
Fitted<Scalar> run_refit(const Evidence<Scalar>& evidence, const RefitOrder<Scalar>& order,
                         const RefitOptions& options) {
    Fitted<Scalar> fitted{order, {order.evidence, 0, {}}, order.upkeep, {}, {}};
    fitted.order.learning.reset();
    fitted.order.changes.reset();
    if (!order.needed) {
        return fitted;
    }
    if (order.changes && !options.warm) {
        fail("this job holds only the new evidence, so it cannot run a full fit; begin that with begin_full_refit()");
    }
    if (order.changes) {
        fitted.update = pooled::update(*order.start, *order.changes, Parallel(options.threads, options.executor));
        fitted.upkeep.patched += fitted.update->patch.changed.size() + fitted.update->patch.quizzes.size();
    } else {
        bool stopped = false;
        RefitOptions watched = options;
        if (options.progress) {
            watched.progress = [&](const Progress& progress) {
                stopped = !options.progress(progress);
                return !stopped;
            };
        }
        std::optional<Evidence<Scalar>> taught;
        if (order.learning) {
            fitted.learned = learn_priors(taught.emplace(evidence), *order.learning, options);
        }
        FixedParameters fixed = order.fixed;
        if (fitted.learned.priors.listed() > 0) {
            fixed.learned_votes = fixed.learned_votes.value_or(0);  // learn_priors() has seen to that.
        }
        fitted.result = fit_fully(taught ? *taught : evidence, order.method, fixed, watched);
        fitted.change.stops = stopped && !fitted.result->converged ? order.stops + 1 : 0;
        fitted.upkeep = {.fitted = order.amounts};
        fitted.order.start.reset();
    }
    fitted.upkeep.quiz_answers = order.amounts.quiz_answers;
    if (order.keep_records) {
        ByteWriter writer;
        if (fitted.update) {
            write_change(writer, PatchModel{order.evidence.age, save(fitted.update->patch)});
        } else {
            write_change(writer, model_change(fitted));
        }
        fitted.change.bytes = std::move(writer).take();
    }
    return fitted;
}

}  // namespace detail

template <std::floating_point Scalar>
Refit<Scalar>::Refit(const Evidence<Scalar>& evidence, const detail::RefitOrder<Scalar>& order,
                     const RefitOptions& options)
    : fitted_(std::make_shared<detail::Fitted<Scalar>>(detail::run_refit(evidence, order, options))) {}

}  // namespace crowdsage
