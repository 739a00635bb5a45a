#pragma once

#include <concepts>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/candidates.hpp>
#include <crowdsage/inference/laplace.hpp>
#include <crowdsage/inference/progress.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <optional>

namespace crowdsage {

/// Options of infer_vibcc and infer_vibcc2.
struct VibccOptions {
    /// The pseudo-count of a right answer in each confusion row. Raising it trusts votes more, and learns less about
    /// each annotator. Unset, it is a row's wrong pseudo-counts together, up to 100 of them, but at least 4 and a
    /// quarter of them all. With much less, the commonest class can take every item.
    std::optional<double> prior_correct{};
    /// The pseudo-count of each wrong answer. Small values make each vote confirm the cell that it has just filled, so
    /// that nearly everything looks certain; large ones drown what is learned. Unset, it is 1.
    std::optional<double> prior_wrong{};
    /// VIBCC2 only: each Dirichlet parameter has the Gamma prior whose mean is its pseudo-count and whose rate is this.
    /// The mean is then worth so many quiz answers. The variance is mean / strength, so a large value gives VIBCC.
    double gamma_strength = 1;
    /// The pseudo-count of each class in the class proportions (nu in equation 16).
    double class_prior = 1;
    /// Which classes are scored one by one.
    CandidateOptions candidates{};
    /// A run that has not converged ends after so many iterations.
    std::size_t max_iterations = 200;
    /// A run has converged when an iteration moves at most this much probability per voted item, on average, and
    /// in VIBCC2 every confusion row has been solved.
    double tolerance = 1e-4;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// Reports each iteration, and can stop the run. One more iteration then works out the free energy, as it does
    /// after convergence.
    ProgressCallback progress{};
    /// Joins the shards of a run on several processes. Results have this shard's items.
    Communicator communicator{};
};

/// Variational independent Bayesian classifier combination (Simpson and others; the paper's equation 2): each annotator
/// has a confusion matrix with a Dirichlet prior, to which quiz answers add plain counts. An item's classifier
/// probabilities take the place of the class proportions. Its probabilities are overconfident; infer_pooled's are not.
/// An item with one voter, no classifier and no known label is scored, but is no part of the fit or its free energy.
/// Nor is a vote for a group, which is weighed afterwards by the prior of a confusion row, summed over the group.
template <std::floating_point Scalar>
[[nodiscard]] InferenceResult<Scalar> infer_vibcc(const Evidence<Scalar>& evidence, const VibccOptions& options = {});

/// The paper's method (equation 3 and Algorithm 2): VIBCC whose Dirichlet parameters have Gamma priors. A quiz answer
/// is an accept for the class chosen and a reject for the others on offer; a class never offered stays uncertain.
template <std::floating_point Scalar>
[[nodiscard]] InferenceResult<Scalar> infer_vibcc2(const Evidence<Scalar>& evidence, const VibccOptions& options = {});

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/variational/definitions.hpp>
#endif
