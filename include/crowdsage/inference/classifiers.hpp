#pragma once

// Several classifiers' probabilities as one table of priors.

#include <concepts>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/detail/classifier_mixture.hpp>
#include <cstddef>
#include <span>
#include <type_traits>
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
    /// One for each classifier, in the order given. They sum to 1, and are equal if nothing was there to fit them on.
    std::vector<double> weights;
    /// The items that they were fitted on: those with a classifier's scores, and a known label or an unprompted vote.
    std::size_t fitted_items = 0;
};

/// Replaces the evidence's priors by a weighted mean of the classifiers' probabilities. The weights are fitted to the
/// evidence's known labels and votes, so add those first. A mean is never surer than its surest part, so correlated
/// classifiers, or one given twice, do not become overconfident. A classifier has no say on an item that it has no row
/// for, and leaves a class that it never lists to the others. No table may be larger than the evidence.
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
    const auto team = detail::Team::of(options);
    detail::ClassifierMixture<Scalar> mixture(classifiers, evidence.sizes(), team.shards);
    ClassifierWeights result;
    result.fitted_items = mixture.fit(evidence, team);
    result.weights = mixture.shares();
    evidence.set_priors(mixture.table(team));
    return result;
}

}  // namespace crowdsage
