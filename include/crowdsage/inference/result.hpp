#pragma once

#include <Eigen/Core>
#include <concepts>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <crowdsage/inference/fitted_confusion.hpp>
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
};

namespace detail {

template <class Scalar>
void check_result_fits(const InferenceResult<Scalar>& result, const Evidence<Scalar>& evidence) {
    if (result.posterior.items() != evidence.items() || result.posterior.classes() != evidence.classes()) {
        fail("the result has ", result.posterior.items(), " items and ", result.posterior.classes(),
             " classes, and the evidence ", evidence.items(), " and ", evidence.classes(),
             "; it must be the evidence that the result was inferred from");
    }
}

template <class Scalar>
Eigen::VectorX<Scalar> mean_distribution(const DistributionTable<Scalar>& table, const Parallel& parallel) {
    const std::size_t classes = table.classes();
    SharedSums sums(classes + 1, table.items(), parallel);  // The last key is what every class gets.
    parallel.for_ranges(table.items(), 4096, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        const auto part = sums.part(worker);
        for (std::size_t item = begin; item < end; ++item) {
            const auto row = table[static_cast<ItemId>(item)];
            const double unlisted = row.rest_each();
            part.add(classes, unlisted);
            for (const auto& entry : row.listed()) {
                part.add(index(entry.label), entry.probability - unlisted);
            }
        }
    });
    const std::vector<double> totals = sums.totals();
    Eigen::VectorX<Scalar> mean(classes);
    for (std::size_t label = 0; label < classes; ++label) {
        const double total = std::max(totals[label] + totals.back(), 0.0);
        mean[static_cast<Eigen::Index>(label)] = static_cast<Scalar>(
            table.items() > 0 ? total / static_cast<double>(table.items()) : 1 / static_cast<double>(classes));
    }
    return mean;
}

}  // namespace detail
}  // namespace crowdsage
