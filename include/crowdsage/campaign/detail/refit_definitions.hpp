#pragma once

// The fit of campaign/refit.hpp.

#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <crowdsage/campaign/refit.hpp>
#include <utility>

namespace crowdsage {

namespace detail {

/// Options of an inference method that run it as the refit is to run.
template <class Options>
Options running_as(const RefitOptions& options) {
    Options given;
    given.threads = options.threads;
    given.executor = options.executor;
    given.progress = options.progress;
    return given;
}

}  // namespace detail

template <std::floating_point Scalar>
Refit<Scalar>::Refit(detail::Unchecked /*tag*/, const Evidence<Scalar>& evidence,
                     const detail::RefitOrder<Scalar>& order, const RefitOptions& options)
    : method_(order.method), change_{order.evidence, 0, {}} {
    const Parallel parallel(options.threads, options.executor);
    if (!order.needed) {
        return;
    }
    bool stopped = false;
    RefitOptions watched = options;
    if (options.progress) {
        watched.progress = [&](const Progress& progress) {
            stopped = !options.progress(progress);
            return !stopped;
        };
    }
    const bool pooled = order.method == Method::pooled;
    if (pooled && options.warm && order.start) {
        result_ = infer_pooled(evidence, *order.start, detail::running_as<PooledOptions>(watched));
    } else {
        auto cold = detail::running_as<InferenceOptions>(watched);
        cold.method = order.method;
        result_ = infer(evidence, cold);
    }
    change_.stops = stopped && !result_->converged ? order.stops + 1 : 0;
    // These two are done here, since apply() and the next vote hold the host's lock.
    if (pooled) {
        result_->model->prepare(parallel);
    }
    if (order.keep_records) {
        detail::ByteWriter writer;
        write_change(writer, detail::SetModel{change_.evidence.age, change_.stops, pooled,
                                              pooled ? result_->model->save() : ModelData{}});
        change_.bytes = std::move(writer).take();
    }
}

}  // namespace crowdsage
