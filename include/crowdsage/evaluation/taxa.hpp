#pragma once

// Scores that follow a taxonomy: a right genus is worth something, and the wrong oak is a smaller mistake than a fern.

#include <algorithm>
#include <concepts>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/taxon_probability.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/evaluation/truth.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage {

/// How good some named taxa are. A taxon's path is itself and the groups above it. A mean over nothing is NaN.
struct TaxonScores {
    /// The share of the labelled items that have a taxon.
    double named = 0;
    /// The share of the labelled items whose taxon is a class.
    double classes = 0;
    /// The share of the named taxa that contain the true class.
    double right = 0;
    /// The mean length of the named taxa's paths: 1 for a root, and more for a deeper taxon.
    double depth = 0;
    /// Hierarchical precision: the nodes that the named and the true paths share, as a part of the named paths.
    double precision = 0;
    /// Hierarchical recall: the nodes that the named and the true paths share, as a part of the true paths.
    double recall = 0;
};

/// Probabilities and true labels whose "classes" are the taxa of one rank, for any of the other measures.
template <std::floating_point Scalar>
struct RankedLabels {
    /// The taxon that each of the table's classes stands for.
    std::vector<Taxon> taxa;
    /// A row for each true label, in their order.
    DistributionTable<Scalar> table;
    /// The true labels, with the table's rows as items and positions in `taxa` as classes.
    std::vector<TrueLabel> truth;
};

namespace detail {

[[nodiscard]] inline std::size_t path_length(const Taxonomy& taxonomy, Taxon taxon) {
    std::size_t length = 0;
    for (; !taxon.empty(); taxon = taxonomy.parent(taxon)) {
        ++length;
    }
    return length;
}

/// The highest taxon on its path whose rank is at most this, or else itself.
[[nodiscard]] inline Taxon raise_to(const Taxonomy& taxonomy, Taxon taxon, std::size_t rank) {
    while (taxonomy.parent(taxon) != no_group && taxonomy.rank(taxonomy.parent(taxon)) <= rank) {
        taxon = taxonomy.parent(taxon);
    }
    return taxon;
}

}  // namespace detail

/// Scores one taxon, or no taxon, for each item.
[[nodiscard]] inline TaxonScores score_taxa(std::span<const Taxon> by_item, const Taxonomy& taxonomy,
                                            std::span<const TrueLabel> truth) {
    detail::check_truth({.classes = max_count, .items = by_item.size()}, truth);
    std::size_t named = 0;
    std::size_t named_nodes = 0;
    std::size_t true_nodes = 0;
    double classes = 0;
    double right = 0;
    double shared_nodes = 0;
    for (const auto& [item, label] : truth) {
        const Taxon taxon = by_item[index(item)];
        named += taxon.empty() ? 0 : 1;
        classes += taxon.is_class() ? 1 : 0;
        right += taxonomy.contains(taxon, label) ? 1 : 0;
        named_nodes += detail::path_length(taxonomy, taxon);
        true_nodes += detail::path_length(taxonomy, label);
        shared_nodes += static_cast<double>(detail::path_length(taxonomy, taxonomy.common_ancestor(taxon, label)));
    }
    return {.named = detail::mean_of(static_cast<double>(named), truth.size()),
            .classes = detail::mean_of(classes, truth.size()),
            .right = detail::mean_of(right, named),
            .depth = detail::mean_of(static_cast<double>(named_nodes), named),
            .precision = detail::mean_of(shared_nodes, named_nodes),
            .recall = detail::mean_of(shared_nodes, true_nodes)};
}

/// Over the items whose likeliest class is wrong, the mean rank of the group that it shares with the true one: 1 if all
/// mistakes stay in the genus. Sharing none counts as one more than the highest rank. NaN without mistakes.
template <class Scalar>
[[nodiscard]] double mistake_severity(const DistributionTable<Scalar>& table, const Taxonomy& taxonomy,
                                      std::span<const TrueLabel> truth) {
    detail::check_truth(table, truth);
    std::size_t highest = 0;
    for (std::uint32_t group = 0; group < taxonomy.groups(); ++group) {
        highest = std::max(highest, taxonomy.rank(GroupId{group}));
    }
    std::size_t mistakes = 0;
    std::size_t ranks = 0;
    for (const auto& [item, label] : truth) {
        if (const ClassId top = table[item].top().label; top != label) {
            const Taxon shared = taxonomy.common_ancestor(top, label);
            ranks += shared.empty() ? highest + 1 : taxonomy.rank(shared);
            ++mistakes;
        }
    }
    return detail::mean_of(static_cast<double>(ranks), mistakes);
}

/// Replaces each class by the highest taxon over it whose rank is at most `rank`, so that accuracy() and
/// calibration_error() can be asked about genera. A row lists the taxa that hold a listed class or a part of the rest.
template <class Scalar>
[[nodiscard]] RankedLabels<Scalar> at_rank(const DistributionTable<Scalar>& table, const Taxonomy& taxonomy,
                                           std::span<const TrueLabel> truth, std::size_t rank) {
    detail::check_taxonomy_fits(taxonomy, table.classes());
    detail::check_truth(table, truth);
    RankedLabels<Scalar> ranked;
    const auto raise = [&](Taxon taxon) { return detail::raise_to(taxonomy, taxon, rank); };
    const auto keep_distinct = [](std::vector<Taxon>& taxa) {
        std::sort(taxa.begin(), taxa.end());
        taxa.erase(std::unique(taxa.begin(), taxa.end()), taxa.end());
    };
    for (std::uint32_t label = 0; label < table.classes(); ++label) {
        ranked.taxa.push_back(raise(ClassId{label}));
    }
    keep_distinct(ranked.taxa);
    const auto id_of = [&](Taxon taxon) {
        return static_cast<ClassId>(std::ranges::lower_bound(ranked.taxa, taxon) - ranked.taxa.begin());
    };
    ranked.table = DistributionTable<Scalar>(truth.size(), ranked.taxa.size());
    std::vector<Taxon> taxa;
    std::vector<ClassProbability<Scalar>> listed;
    detail::Spread spread;
    std::vector<double> totals;
    for (const auto& [item, label] : truth) {
        taxa.clear();
        for (const auto& entry : table[item].listed()) {
            taxa.push_back(raise(entry.label));
        }
        for (const auto& part : table[item].group_rests()) {
            if (taxonomy.rank(part.group) <= rank) {
                taxa.push_back(raise(part.group));
            }
        }
        keep_distinct(taxa);
        spread.read(table[item], taxonomy, taxa);
        spread.add_up(totals);
        listed.clear();
        for (const Taxon taxon : taxa) {
            listed.push_back({id_of(taxon), static_cast<Scalar>(totals[spread.slot(taxon)] / totals.back())});
        }
        ranked.truth.push_back({static_cast<ItemId>(ranked.truth.size()), id_of(raise(label))});
        ranked.table.set(ranked.truth.back().item, listed);
    }
    return ranked;
}

}  // namespace crowdsage
