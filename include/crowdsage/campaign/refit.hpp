#pragma once

// Fitting a campaign's model anew, in steps that let the host go on serving requests.

#include <concepts>
#include <crowdsage/campaign/detail/refit_steps.hpp>
#include <crowdsage/campaign/options.hpp>
#include <crowdsage/campaign/results.hpp>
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

/// A finished fit, for Campaign::apply(). It shares nothing that can change with the campaign.
template <std::floating_point Scalar>
class Refit {
public:
    /// Fits; for the library's own use.
    Refit(detail::Unchecked /*tag*/, const Evidence<Scalar>& evidence, const detail::RefitOrder<Scalar>& order,
          const RefitOptions& options);

    /// What inference returned. There is nothing if no refit was needed.
    [[nodiscard]] const std::optional<InferenceResult<Scalar>>& result() const noexcept { return result_; }

private:
    friend Campaign<Scalar>;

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

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/campaign/detail/refit_definitions.hpp>
#endif
