#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Turning weights of candidates into the probabilities that every method returns.

namespace crowdsage::detail {

/// Scales weights to sum to 1, and returns the sum that they had.
inline double normalise(std::span<double> weights) noexcept {
    double sum = 0;
    for (const double weight : weights) {
        sum += weight;
    }
    const double scale = 1 / sum;
    for (double& weight : weights) {
        weight *= scale;
    }
    return sum;
}

/// Turns log weights into probabilities and returns the log of their sum. At least one must be finite.
inline double softmax(std::span<double> values) {
    const double largest = *std::max_element(values.begin(), values.end());
    for (double& value : values) {
        value = std::exp(value - largest);
    }
    return largest + std::log(normalise(values));
}

/// Builds posteriors over the candidates. write(item, entries) fills the probabilities of an item's entries and
/// returns its remaining mass; it is copied for each range of items, so it may carry scratch space.
template <class Scalar, class Write>
DistributionTable<Scalar> make_posterior(std::size_t classes, const Groups<ClassId>& candidates,
                                         const Parallel& parallel, const Write& write) {
    std::vector<Extent<Scalar>> rows(candidates.groups());
    Buffer<ClassProbability<Scalar>> entries(candidates.values.size());
    parallel.for_ranges(rows.size(), item_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        Write own = write;
        for (std::size_t item = begin; item < end; ++item) {
            const std::span row(entries.data() + candidates.offsets[item], candidates[item].size());
            for (std::size_t slot = 0; slot < row.size(); ++slot) {
                row[slot].label = candidates[item][slot];
            }
            rows[item] = {candidates.offsets[item], static_cast<std::uint32_t>(row.size()),
                          static_cast<Scalar>(own(item, row))};
        }
    });
    return {Unchecked{}, classes, std::move(rows), std::move(entries)};
}

/// The mean over items; uniform if there are none.
template <class Scalar>
Eigen::VectorX<Scalar> mean_distribution(const DistributionTable<Scalar>& table, const Parallel& parallel) {
    const std::size_t classes = table.classes();
    SharedSums<> sums(classes + 1, table.items(), parallel);  // The last key is what every class gets.
    parallel.for_ranges(table.items(), item_grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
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

}  // namespace crowdsage::detail
