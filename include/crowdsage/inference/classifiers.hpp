#pragma once

// Several classifiers' probabilities as one table of priors.

#include <concepts>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/detail/classifier_mixture.hpp>
#include <crowdsage/inference/detail/learned_votes.hpp>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace crowdsage {

/// Options of combine_classifiers.
struct CombineOptions {
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// Joins the shards of a run on several processes. Each has the classifiers' rows for its own items.
    Communicator communicator{};
};

/// How combine_classifiers weighed the classifiers.
struct ClassifierWeights {
    /// Each classifier's weight, in the order given. They sum to 1, and are equal if there was nothing to fit them on.
    std::vector<double> weights;
    /// The number of items in the fit. Each has a classifier's scores, and a known label or an unprompted vote.
    std::size_t fitted_items = 0;
    /// The positions of the classifiers that have learned the votes. They have no say on items with votes.
    std::vector<std::size_t> learned_votes{};
};

namespace detail {

template <class Scalar>
struct Mixed {
    ClassifierWeights weights;
    DistributionTable<Scalar> priors;
};

template <class Scalar>
[[nodiscard]] Mixed<Scalar> mix_classifiers(const Evidence<Scalar>& evidence,
                                            std::span<const DistributionTable<Scalar>> classifiers,
                                            const Workers& workers) {
    const VoteTable votes(evidence, workers);
    ClassifierWeights result;
    for (std::size_t place = 0; place < classifiers.size(); ++place) {
        if (has_learned_votes(classifiers[place], votes, workers)) {
            result.learned_votes.push_back(place);
        }
    }
    ClassifierMixture<Scalar> mixture(classifiers, result.learned_votes, votes, evidence.sizes(), workers.shards);
    result.fitted_items = mixture.fit(evidence, workers);
    result.weights = mixture.shares();
    Mixed<Scalar> mixed{std::move(result), mixture.table(workers)};
    mixed.priors.set_held_out(true);  // Each classifier has just been tested for that.
    return mixed;
}

}  // namespace detail

/// Replaces the evidence's priors by a weighted mean of the classifiers' probabilities. The weights are fitted to the
/// evidence's known labels and votes, so add those first. A mean is never surer than its surest part, so correlated
/// classifiers, or one given twice, do not become overconfident. A classifier has no say on an item that it has no row
/// for, and leaves a class that it never lists to the others. No table may be larger than the evidence.
/// The fit uses up to 20,000 known labels and 20,000 other items.
template <std::floating_point Scalar>
ClassifierWeights combine_classifiers(Evidence<Scalar>& evidence,
                                      std::type_identity_t<std::span<const DistributionTable<Scalar>>> classifiers,
                                      const CombineOptions& options = {}) {
    detail::check_at_least("the number of classifiers", classifiers.size(), 1);
    for (const auto& table : classifiers) {
        detail::check_range("the number of rows of probabilities", table.items(), 0, evidence.items());
        detail::check_range("the number of columns of probabilities", table.classes(), 0, evidence.classes());
    }
    detail::check_shards_agree(evidence, options.communicator);
    auto [found, priors] = detail::mix_classifiers(evidence, classifiers, detail::Workers::of(options));
    evidence.set_priors(std::move(priors));
    return found;
}

}  // namespace crowdsage
