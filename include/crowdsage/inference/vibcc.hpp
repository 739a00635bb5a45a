#pragma once

#include <algorithm>
#include <concepts>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/candidates.hpp>
#include <crowdsage/inference/detail/variational.hpp>
#include <crowdsage/inference/progress.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <optional>

namespace crowdsage {

/// Options of infer_vibcc and infer_vibcc2.
struct VibccOptions {
    /// The pseudo-count of a right answer in each confusion row. Raising it trusts votes more, and learns less about
    /// each annotator. Unset, it is 4, or a quarter of a row's wrong pseudo-counts where that is more.
    std::optional<double> prior_correct{};
    /// The pseudo-count of each wrong answer. Small values make each vote confirm the cell that it has just filled, so
    /// that nearly everything looks certain; large ones drown what is learned. Unset, it is 1.
    std::optional<double> prior_wrong{};
    /// VIBCC2 only: each Dirichlet parameter has the Gamma prior whose mean is its pseudo-count and whose rate is this.
    /// It is how many quiz answers that mean is worth. The variance is mean / strength, so a large value gives VIBCC.
    double gamma_strength = 1;
    /// The pseudo-count of each class in the class proportions (nu in equation 16).
    double class_prior = 1;
    /// Which classes are scored one by one.
    CandidateOptions candidates{};
    /// The run ends here if it has not converged.
    std::size_t max_iterations = 200;
    /// It has converged when an iteration moves at most this much probability per voted item, on average.
    double tolerance = 1e-4;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// After it asks to stop, or the run converges, one more iteration works out the free energy.
    ProgressCallback progress{};
};

namespace detail {

template <class Scalar>
InferenceResult<Scalar> infer_variational(const Evidence<Scalar>& evidence, const VibccOptions& options, bool gamma) {
    const double wrong = options.prior_wrong.value_or(1);
    const double all_wrong = wrong * (static_cast<double>(evidence.classes()) - 1);
    const double correct = options.prior_correct.value_or(std::max(4.0, all_wrong / 4));
    check_range("prior_wrong", wrong, 1e-9, 1e12);
    check_range("prior_correct", correct, 1e-9, 1e15);
    check_range("gamma_strength", options.gamma_strength, 1e-6, 1e15);
    check_range("class_prior", options.class_prior, 1e-9, 1e12);
    check_at_least("max_iterations", options.max_iterations, 1);
    check_at_least("tolerance", options.tolerance, 0);
    const RowPrior prior{evidence.classes(), correct, wrong,
                         gamma ? std::optional(options.gamma_strength) : std::nullopt};
    return VariationalFit<Scalar>(evidence, prior, options)
        .run(options.max_iterations, options.tolerance, options.progress);
}

}  // namespace detail

/// Variational independent Bayesian classifier combination (Simpson and others; the paper's equation 2): each annotator
/// has a confusion matrix with a Dirichlet prior, to which quiz answers add plain counts. An item's classifier
/// probabilities take the place of the class proportions. Its probabilities are overconfident; infer_pooled's are not.
template <std::floating_point Scalar>
[[nodiscard]] InferenceResult<Scalar> infer_vibcc(const Evidence<Scalar>& evidence, const VibccOptions& options = {}) {
    return detail::infer_variational(evidence, options, false);
}

/// The paper's method (equation 3 and Algorithm 2): VIBCC whose Dirichlet parameters have Gamma priors. A quiz answer
/// is an accept for the class chosen and a reject for the others on offer; a class never offered stays uncertain.
template <std::floating_point Scalar>
[[nodiscard]] InferenceResult<Scalar> infer_vibcc2(const Evidence<Scalar>& evidence, const VibccOptions& options = {}) {
    return detail::infer_variational(evidence, options, true);
}

}  // namespace crowdsage
