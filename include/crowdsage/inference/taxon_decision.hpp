#pragma once

// The deepest taxon that can be validated: a class if the evidence allows, and else a genus or a family.

#include <concepts>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/taxon_probability.hpp>
#include <crowdsage/inference/decision.hpp>
#include <cstddef>
#include <vector>

namespace crowdsage {
namespace detail {

template <class Scalar>
TaxonProbability<Scalar> decide_taxon(TaxonSearch<Scalar>& search, const DistributionView<Scalar>& posterior,
                                      const Evidence<Scalar>& evidence, ItemId item, double threshold) {
    if (const auto known = evidence.known(item)) {
        return {*known, 1};
    }
    return evidence.has_evidence(item) && !posterior.listed().empty() ? search(posterior, threshold)
                                                                      : TaxonProbability<Scalar>{};
}

}  // namespace detail

/// deepest_taxon() for one item of a result's posterior, with the evidence that it was inferred from. As in decide(), a
/// known label holds, and an item with no evidence gets no taxon.
template <std::floating_point Scalar>
[[nodiscard]] TaxonProbability<Scalar> decide_taxon(const DistributionTable<Scalar>& posterior,
                                                    const Evidence<Scalar>& evidence, ItemId item,
                                                    double threshold = 0.99) {
    detail::check_posterior_fits(posterior, evidence);
    detail::check_probability("threshold", threshold);
    detail::TaxonSearch<Scalar> search(evidence.taxonomy());
    return detail::decide_taxon(search, posterior[item], evidence, item, threshold);
}

/// Gives what decide_taxon() does for every item, in less time.
template <std::floating_point Scalar>
[[nodiscard]] std::vector<TaxonProbability<Scalar>> decide_taxa(const DistributionTable<Scalar>& posterior,
                                                                const Evidence<Scalar>& evidence,
                                                                double threshold = 0.99,
                                                                const Parallel& parallel = Parallel()) {
    constexpr std::size_t grain = 4096;
    detail::check_posterior_fits(posterior, evidence);
    detail::check_probability("threshold", threshold);
    std::vector<TaxonProbability<Scalar>> taxa(posterior.items());
    parallel.for_ranges(taxa.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        detail::TaxonSearch<Scalar> search(evidence.taxonomy());
        for (std::size_t id = begin; id < end; ++id) {
            const auto item = static_cast<ItemId>(id);
            taxa[id] = detail::decide_taxon(search, posterior[item], evidence, item, threshold);
        }
    });
    return taxa;
}

}  // namespace crowdsage
