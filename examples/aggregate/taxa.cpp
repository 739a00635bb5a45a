// What aggregate says of taxa on standard error.

#include <algorithm>
#include <cmath>
#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/evaluation/confidence.hpp>
#include <crowdsage/evaluation/taxa.hpp>
#include <string>
#include <utility>
#include <vector>

#include "aggregate/outcome.hpp"
#include "support/text/messages.hpp"

namespace aggregate {

void tell_taxa(const Outcome& outcome) {
    const auto count = [&](bool (crowdsage::Taxon::*is)() const) {
        return std::ranges::count_if(*outcome.taxa, is, &crowdsage::TaxonProbability<support::Scalar>::taxon);
    };
    support::tell(support::join("taxa: ", count(&crowdsage::Taxon::is_class), " are a class, ",
                                count(&crowdsage::Taxon::is_group), " a group and ", count(&crowdsage::Taxon::empty),
                                " none"));
}

void tell_taxon_scores(const Outcome& outcome, const std::vector<crowdsage::TrueLabel>& truth) {
    using support::join;
    constexpr std::size_t most_ranks = 3;
    const auto figure = [](double value) { return std::isnan(value) ? "-" : support::fixed(value); };
    const crowdsage::Taxonomy& taxonomy = outcome.data.evidence.taxonomy();
    std::vector<crowdsage::Taxon> taxa;
    taxa.reserve(outcome.taxa->size());
    for (const auto& named : *outcome.taxa) {
        taxa.push_back(named.taxon);
    }
    const crowdsage::TaxonScores scores = score_taxa(taxa, taxonomy, truth);
    support::tell(join("\ntaxa of ", outcome.options.method, ": named ", figure(scores.named), ", right ",
                       figure(scores.right), ", depth ", figure(scores.depth), "; hierarchical precision ",
                       figure(scores.precision), ", recall ", figure(scores.recall)));
    // A true label that no input has is in no group.
    std::vector<crowdsage::TrueLabel> placed = truth;
    std::erase_if(placed, [&](const auto& known) { return index(known.label) >= taxonomy.classes(); });
    std::size_t before = taxonomy.classes();
    for (std::size_t rank = 1; rank <= most_ranks; ++rank) {
        const auto ranked = at_rank(outcome.inference.posterior, taxonomy, placed, rank);
        if (const std::size_t among = ranked.taxa.size(); among < std::exchange(before, among)) {
            support::tell(join("at rank ", rank, ", among ", among, ": accuracy ",
                               figure(accuracy(ranked.table, ranked.truth)), ", calibration error ",
                               figure(calibration_error(ranked.table, ranked.truth))));
        }
    }
}

}  // namespace aggregate
