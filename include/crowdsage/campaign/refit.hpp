#pragma once

#include <concepts>
#include <crowdsage/campaign/detail/changes.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/infer.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <crowdsage/inference/progress.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace crowdsage {

template <std::floating_point Scalar>
class Campaign;

/// How a refit runs. What it runs is in CampaignOptions.
struct RefitOptions {
    /// Starts from the campaign's last model, which takes fewer iterations. False fits afresh. For `pooled` only.
    bool warm = true;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// A fit that this stops has not converged; drop it, or apply it and the next refit will finish it.
    ProgressCallback progress{};
};

namespace detail {

/// What a fit needs of its campaign, apart from the evidence.
template <class Scalar>
struct RefitOrder {
    Method method = Method::pooled;
    EvidenceMark evidence{};
    std::uint64_t stops = 0;
    std::optional<PooledModel<Scalar>> start{};
    bool needed = false;
    bool keep_records = true;
};

}  // namespace detail

/// A finished fit, for Campaign::apply(). It shares nothing that can change with the campaign.
template <std::floating_point Scalar>
class Refit {
public:
    /// Fits; for the library's own use.
    Refit(detail::Unchecked /*tag*/, const Evidence<Scalar>& evidence, const detail::RefitOrder<Scalar>& order,
          const RefitOptions& options)
        : method_(order.method), change_{order.evidence} {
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
            result_ = infer_pooled(evidence, *order.start, running<PooledOptions>(watched));
        } else {
            auto cold = running<InferenceOptions>(watched);
            cold.method = order.method;
            result_ = infer(evidence, cold);
        }
        change_.stops = stopped && !result_->converged ? order.stops + 1 : 0;
        // These two are done here, since apply() and the next vote hold the host's lock.
        if (pooled) {
            result_->model->prepare(parallel);
        }
        if (order.keep_records) {
            write_change(change_.bytes, detail::SetModel{change_.evidence.age, change_.stops, pooled,
                                                         pooled ? result_->model->save() : ModelData{}});
        }
    }

    /// What inference returned. There is nothing if no refit was needed.
    [[nodiscard]] const std::optional<InferenceResult<Scalar>>& result() const noexcept { return result_; }

private:
    friend Campaign<Scalar>;

    template <class Options>
    static Options running(const RefitOptions& options) {
        Options given;
        given.threads = options.threads;
        given.executor = options.executor;
        given.progress = options.progress;
        return given;
    }

    Method method_;
    detail::EncodedModel change_;
    std::optional<InferenceResult<Scalar>> result_;
};

/// A copy of a campaign's evidence, from Campaign::begin_refit(). It may outlive the campaign.
template <std::floating_point Scalar>
class RefitJob {
public:
    /// False if the campaign had no new evidence and no stopped fit to finish. Then nothing was copied, and the other
    /// two steps do nothing.
    [[nodiscard]] bool needed() const noexcept { return order_.needed; }

    /// The long step. Call it on any thread, without the campaign's lock.
    [[nodiscard]] Refit<Scalar> fit(const RefitOptions& options = {}) const {
        return {detail::Unchecked{}, evidence_, order_, options};
    }

private:
    friend Campaign<Scalar>;

    RefitJob(const Evidence<Scalar>& evidence, detail::RefitOrder<Scalar> order) : order_(std::move(order)) {
        if (order_.needed) {
            evidence_ = evidence;
        }
    }

    detail::RefitOrder<Scalar> order_;
    Evidence<Scalar> evidence_;
};

}  // namespace crowdsage
