#pragma once

#include <algorithm>
#include <concepts>
#include <crowdsage/inference/detail/variational/fit.hpp>
#include <crowdsage/inference/vibcc.hpp>
#include <optional>

// The definitions for vibcc.hpp.

namespace crowdsage {
namespace detail {

template <class Scalar>
InferenceResult<Scalar> infer_variational(const Evidence<Scalar>& evidence, const VibccOptions& options, bool gamma) {
    // The defaults that VibccOptions states, with their reasons.
    constexpr double default_wrong = 1;
    constexpr double least_default_correct = 4;
    // A vote must outweigh the ratio between a common class and a rare one, or the common class takes its item, grows,
    // and ends with them all. So a vote starts as no likelier wrong than right, until it is worth odds of 100 against
    // each other class. More would only add to the overconfidence, so from there it falls to one time in five.
    constexpr double ample_vote_odds = 100;
    constexpr double least_right_odds = 0.25;
    const double wrong = options.prior_wrong.value_or(default_wrong);
    const double all_wrong = wrong * (static_cast<double>(evidence.classes()) - 1);
    const double correct = options.prior_correct.value_or(
        std::max({least_default_correct, std::min(all_wrong, ample_vote_odds * wrong), least_right_odds * all_wrong}));
    check_range("prior_wrong", wrong, 1e-9, 1e12);
    check_range("prior_correct", correct, 1e-9, 1e15);
    check_range("gamma_strength", options.gamma_strength, 1e-6, 1e15);
    check_range("class_prior", options.class_prior, 1e-9, 1e12);
    check_at_least("max_iterations", options.max_iterations, 1);
    check_at_least("tolerance", options.tolerance, 0);
    check_shards_agree(evidence, options.communicator);
    const RowPrior prior{evidence.classes(), correct, wrong,
                         gamma ? std::optional(options.gamma_strength) : std::nullopt};
    CandidateOptions candidates = options.candidates;
    candidates.offered = 0;  // These methods ignore the votes' choices.
    const auto workers = Workers::of(options);
    return VariationalFit<Scalar>(evidence, prior, candidates, options.class_prior, options.tolerance, workers)
        .run(options.max_iterations, options.tolerance, options.progress);
}

}  // namespace detail

template <std::floating_point Scalar>
InferenceResult<Scalar> infer_vibcc(const Evidence<Scalar>& evidence, const VibccOptions& options) {
    return detail::infer_variational(evidence, options, /*gamma=*/false);
}

template <std::floating_point Scalar>
InferenceResult<Scalar> infer_vibcc2(const Evidence<Scalar>& evidence, const VibccOptions& options) {
    return detail::infer_variational(evidence, options, /*gamma=*/true);
}

}  // namespace crowdsage
