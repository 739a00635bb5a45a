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
#include <memory>
#include <optional>
#include <utility>

namespace crowdsage {

template <std::floating_point Scalar>
class Campaign;
template <std::floating_point Scalar>
class RefitJob;

/// How a refit runs. What it runs is in CampaignOptions.
struct RefitOptions {
    /// Lets Campaign::refit() be incremental, unless a full fit is due. False runs a full fit. RefitJob::fit() refuses
    /// it for a job that is incremental, so begin that with begin_full_refit().
    bool warm = true;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// For a full fit. One that this stops has not converged; drop it, or apply it and the next refit will finish it.
    ProgressCallback progress{};
};

/// How far Campaign::apply() has come with a fit that it takes in steps. Use a new one for each fit.
struct ApplySteps {
    /// The items that one step updates. Each takes about a microsecond.
    std::size_t items = 1000;
    /// The first item of the next step.
    std::size_t next = 0;
    /// Set by the last step.
    bool finished = false;
    /// The steps that have only stored a piece of the fit's model, of 1,000 bytes for each of `items`. They come first.
    std::size_t pieces = 0;
};

/// A finished fit, for Campaign::apply(). It shares nothing that can change with the campaign.
template <std::floating_point Scalar>
class Refit {
public:
    /// Whether it only took the new evidence into the last model, which is far quicker than a full fit.
    [[nodiscard]] bool incremental() const noexcept { return fitted_->update.has_value(); }

    /// What inference returned. There is nothing if no refit was needed, or if it was incremental.
    [[nodiscard]] const std::optional<InferenceResult<Scalar>>& result() const noexcept { return fitted_->result; }

private:
    friend Campaign<Scalar>;
    friend RefitJob<Scalar>;

    Refit(const Evidence<Scalar>& evidence, const detail::RefitOrder<Scalar>& order, const RefitOptions& options);

    std::shared_ptr<const detail::Fitted<Scalar>> fitted_;
};

/// A copy of the evidence that a refit needs, from Campaign::begin_refit(). It may outlive the campaign.
template <std::floating_point Scalar>
class RefitJob {
public:
    /// False if the campaign had no new evidence and no stopped fit to finish. Then nothing was copied, and fit() does
    /// nothing.
    [[nodiscard]] bool needed() const noexcept { return order_.needed; }

    /// The long step. Call it on any thread, without the campaign's lock.
    [[nodiscard]] Refit<Scalar> fit(const RefitOptions& options = {}) const { return {*evidence_, order_, options}; }

private:
    friend Campaign<Scalar>;

    RefitJob(const Evidence<Scalar>& evidence, detail::RefitOrder<Scalar> order)
        : order_(std::move(order)),
          evidence_(order_.needed && !order_.changes ? std::make_shared<Evidence<Scalar>>(evidence)
                                                     : std::make_shared<Evidence<Scalar>>()) {}

    detail::RefitOrder<Scalar> order_;
    std::shared_ptr<const Evidence<Scalar>> evidence_;
};

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/campaign/detail/refit_definitions.hpp>
#endif
