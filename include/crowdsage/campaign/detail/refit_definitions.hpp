#pragma once

// The fit of campaign/refit.hpp.

#include <crowdsage/campaign/detail/storage/coding.hpp>
#include <crowdsage/campaign/refit.hpp>
#include <memory>
#include <utility>

namespace crowdsage {

namespace detail {

template <class Scalar>
InferenceResult<Scalar> fit_fully(const Evidence<Scalar>& evidence, const RefitOrder<Scalar>& order,
                                  const RefitOptions& options) {
    if (order.method != Method::pooled) {
        return infer(evidence, {order.method, options.threads, options.executor, options.progress});
    }
    return infer_pooled(
        evidence,
        {.fixed = order.fixed, .threads = options.threads, .executor = options.executor, .progress = options.progress});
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
    if (!order.needed) {
        return fitted;
    }
    if (options.warm && order.changes) {
        fitted.update =
            pooled::update(*order.start, evidence, *order.changes, Parallel(options.threads, options.executor));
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
        fitted.result = fit_fully(evidence, order, watched);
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
