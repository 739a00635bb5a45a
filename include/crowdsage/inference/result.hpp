#pragma once

#include <Eigen/Core>
#include <concepts>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/findings.hpp>
#include <crowdsage/inference/fitted_confusion.hpp>
#include <crowdsage/inference/held_out.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <cstddef>
#include <optional>
#include <vector>

namespace crowdsage {

/// What every inference method returns.
template <std::floating_point Scalar>
struct InferenceResult {
    /// Each item's probabilities. A known label has probability 1.
    DistributionTable<Scalar> posterior;
    /// The expected share of the items that each class has.
    Eigen::VectorX<Scalar> class_proportions;
    /// How each annotator answers to each class.
    FittedConfusion<Scalar> confusion;
    /// The number of iterations run.
    std::size_t iterations = 0;
    /// False if the limit on iterations or the progress callback ended the run.
    bool converged = true;
    /// VIBCC and VIBCC2 only: the variational lower bound on the log evidence (equation 4).
    std::optional<double> free_energy;
    /// `pooled` only: the fitted values, and a model that scores new items or starts the next fit.
    std::optional<PooledModel<Scalar>> model;
    /// `pooled` only: what the fit found amiss with the classifier and the voters.
    Findings findings;
    /// The number of shards that inference ran on. With several, the posterior is that of this shard's items.
    std::size_t shards = 1;
    /// `pooled` only: how each item with a known class fares when it is scored without it, in the order of the items.
    /// Pass these to estimate_precision(). They take no further fit. Items that were picked by hand are left out.
    std::vector<HeldOutLabel> held_out;
};

namespace detail {

template <class Scalar>
void check_result_fits(const InferenceResult<Scalar>& result, const Evidence<Scalar>& evidence) {
    check_posterior_fits(result.posterior, evidence, "result");
}

}  // namespace detail
}  // namespace crowdsage
