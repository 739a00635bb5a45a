#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

// Turning weights of candidates into the probabilities that every method returns.

namespace crowdsage::detail {

/// Scales weights to sum to 1, and returns the sum that they had.
inline double normalise(std::span<double> weights) noexcept {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    const double scale = 1 / sum;
    for (double& weight : weights) {
        weight *= scale;
    }
    return sum;
}

/// Joins the GroupRests that each range of item_grain items has, whose rows count from the start of their own range.
template <class Scalar>
void join_pieces(std::vector<std::vector<GroupRest<Scalar>>>& pieces, const Parallel& parallel,
                 RowStore<GroupRest<Scalar>>& store) {
    std::vector<std::size_t> starts{0};
    for (const auto& piece : pieces) {
        starts.push_back(starts.back() + piece.size());
    }
    check_count("listed probabilities", starts.back());
    store.entries.resize(starts.back());
    parallel.for_ranges(store.rows.size(), item_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        const std::vector<GroupRest<Scalar>> piece = std::move(pieces[begin / item_grain]);
        std::ranges::copy(piece, store.entries.data() + starts[begin / item_grain]);
        for (RowRange& row : std::span(store.rows).subspan(begin, end - begin)) {
            row.begin += static_cast<std::uint32_t>(starts[begin / item_grain]);
        }
    });
}

/// Builds posteriors over the candidates. write(item, entries, group_rests) fills the probabilities of an item's
/// entries and returns its remaining mass; it is copied for each range of items, so it may carry scratch space. If
/// `grouped`, it may also append the parts of that mass to a std::vector.
template <class Scalar, class Write>
DistributionTable<Scalar> make_posterior(std::size_t classes, const Groups<ClassId>& candidates, bool grouped,
                                         const Parallel& parallel, const Write& write) {
    std::vector<Extent<Scalar>> rows(candidates.groups());
    Buffer<ClassProbability<Scalar>> entries(candidates.values.size());
    RowStore<GroupRest<Scalar>> rests{std::vector<RowRange>(grouped ? rows.size() : 0), {}};
    std::vector<std::vector<GroupRest<Scalar>>> pieces((rows.size() + item_grain - 1) / item_grain);
    parallel.for_ranges(rows.size(), item_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        Write own = write;
        std::vector<GroupRest<Scalar>> piece;
        for (std::size_t item = begin; item < end; ++item) {
            const std::span row(entries.data() + candidates.offsets[item], candidates[item].size());
            for (std::size_t slot = 0; slot < row.size(); ++slot) {
                row[slot].label = candidates[item][slot];
            }
            const auto before = static_cast<std::uint32_t>(piece.size());
            rows[item] = {candidates.offsets[item], static_cast<std::uint32_t>(row.size()),
                          static_cast<Scalar>(own(item, row, piece))};
            if (grouped) {
                rests.rows[item] = {before, static_cast<std::uint32_t>(piece.size()) - before};
            }
        }
        pieces[begin / item_grain] = piece;
    });
    join_pieces(pieces, parallel, rests);
    return {Unchecked{}, classes, std::move(rows), std::move(entries), std::move(rests)};
}

/// The mean distribution over the items of all shards; uniform if there are none.
template <class Scalar>
Eigen::VectorX<Scalar> mean_distribution(const DistributionTable<Scalar>& table, const Workers& workers) {
    const std::size_t classes = table.classes();
    SharedSums sums(classes + 1, table.items(), workers);  // The last key is what every class gets.
    workers.for_ranges(table.items(), item_grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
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
    const double items = workers.shards.sum(static_cast<double>(table.items()));
    Eigen::VectorX<Scalar> mean(classes);
    std::transform(totals.begin(), totals.end() - 1, mean.data(), [&](double listed) {
        const double total = std::max(listed + totals.back(), 0.0);
        return static_cast<Scalar>(items > 0 ? total / items : 1 / static_cast<double>(classes));
    });
    return mean;
}

}  // namespace crowdsage::detail
