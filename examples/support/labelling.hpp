#pragma once

#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/taxon_probability.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/progress.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/dataset.hpp"

// The programs' one way into inference, so that it is compiled once.
namespace support {

using Inference = crowdsage::InferenceResult<Scalar>;
using Decision = crowdsage::Decision<Scalar>;

/// Each member is the command-line option of that name.
struct LabellingOptions {
    std::string method = "pooled";
    double threshold = 0.99;
    std::optional<double> prior_correct{};
    std::optional<double> prior_wrong{};
    std::vector<std::string> fix{};
    /// The rest are for other callers. Without the first, progress shows on a terminal.
    crowdsage::ProgressCallback progress{};
    std::optional<std::size_t> max_iterations{};
    crowdsage::Communicator shards{};
};

/// Refuses options that the method has no use for, and a --fix that names no parameter or is out of its range.
void check(const LabellingOptions& options);

/// Runs the method.
[[nodiscard]] Inference infer_labels(const crowdsage::Evidence<Scalar>& evidence, const LabellingOptions& options,
                                     std::size_t threads);

/// Each item's label and status. Without a threshold none is validated, nor with one class, which cannot lose.
[[nodiscard]] std::vector<Decision> decide_all(const Dataset& data, const crowdsage::DistributionTable<Scalar>& table,
                                               std::optional<double> threshold, const crowdsage::Parallel& parallel);

/// Each item's deepest taxon. Without a threshold, only what is known.
[[nodiscard]] std::vector<crowdsage::TaxonProbability<Scalar>> decide_taxa(
    const Dataset& data, const crowdsage::DistributionTable<Scalar>& table, std::optional<double> threshold,
    const crowdsage::Parallel& parallel);

/// Where the items stand for training and assignment.
struct Standing {
    /// The posteriors, or without votes the classifier's probabilities as given.
    crowdsage::DistributionTable<Scalar> probabilities;
    std::vector<Decision> decisions;
    /// The items that are neither validated nor known. Without votes, none is validated.
    std::vector<crowdsage::ItemId> open;
};

[[nodiscard]] Standing find_standing(const Dataset& data, const LabellingOptions& options, std::size_t threads);

[[nodiscard]] constexpr bool is_settled(const Decision& decision) noexcept {
    return decision.status == crowdsage::LabelStatus::validated || decision.status == crowdsage::LabelStatus::known;
}

}  // namespace support
