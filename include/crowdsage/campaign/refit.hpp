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

/// How a refit runs. CampaignOptions::inference says what it runs.
struct RefitOptions {
    /// Whether the refit may be incremental. False runs a full fit, unless the model is a full fit of the same evidence
    /// already. RefitJob::fit() throws if its job lacks the evidence for that, so start with begin_full_refit().
    bool warm = true;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// Reports a full fit's progress. If it stops the fit, drop that, or apply it and the next refit will finish it.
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
    /// The number of steps so far that only stored a piece of the model, of 1,000 bytes for each of `items`.
    std::size_t pieces = 0;
};

/// A finished fit, for Campaign::apply(). It shares nothing that can change with the campaign.
template <std::floating_point Scalar>
class Refit {
public:
    /// Whether the refit only took the new evidence into the last model, which is far quicker than a full fit.
    [[nodiscard]] bool incremental() const noexcept { return fitted_->update.has_value(); }

    /// What inference returned. There is nothing if no refit was needed, or if it was incremental.
    [[nodiscard]] const std::optional<InferenceResult<Scalar>>& result() const noexcept { return fitted_->result; }

private:
    friend Campaign<Scalar>;
    friend RefitJob<Scalar>;

    Refit(const detail::RefitPlan<Scalar>& plan, const Evidence<Scalar>* evidence, const RefitOptions& options);

    std::shared_ptr<const detail::RefitOutput<Scalar>> fitted_;
};

/// A copy of the evidence that a refit needs, from Campaign::begin_refit(). It may outlive the campaign.
template <std::floating_point Scalar>
class RefitJob {
public:
    /// Whether there is anything to fit. If not, nothing was copied and fit() leaves the model as it is.
    [[nodiscard]] bool needed() const noexcept { return plan_.needed; }

    /// Runs the fit, which is the long step. Call it on any thread, without the campaign's lock.
    [[nodiscard]] Refit<Scalar> fit(const RefitOptions& options = {}) const {
        return {plan_, evidence_.get(), options};
    }

private:
    friend Campaign<Scalar>;

    RefitJob(detail::RefitPlan<Scalar> plan, const Evidence<Scalar>& evidence)
        : plan_(std::move(plan)), evidence_(plan_.is_full() ? std::make_shared<Evidence<Scalar>>(evidence) : nullptr) {}

    detail::RefitPlan<Scalar> plan_;
    std::shared_ptr<const Evidence<Scalar>> evidence_;  // Only for a full fit.
};

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/campaign/detail/refit_definitions.hpp>
#endif
