#pragma once

// The probability of any node of a taxonomy, from a classifier's probabilities or from a posterior.

#include <algorithm>
#include <concepts>
#include <crowdsage/core/detail/spread.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

namespace crowdsage {

/// A taxon with its probability.
template <std::floating_point Scalar>
struct TaxonProbability {
    Taxon taxon{};           ///< A class, a group, or no taxon if a search found none.
    Scalar probability = 0;  ///< The probability that the true class is at or under the taxon.

    friend bool operator==(const TaxonProbability&, const TaxonProbability&) = default;
};

namespace detail {

/// Finds the deepest taxon that reaches a threshold, in a borrowed taxonomy. Using the object again saves allocations.
template <class Scalar>
class TaxonSearch {
public:
    explicit TaxonSearch(const Taxonomy& taxonomy) : taxonomy_(&taxonomy) {}

    [[nodiscard]] TaxonProbability<Scalar> operator()(const DistributionView<Scalar>& distribution, double threshold) {
        threshold_ = static_cast<Scalar>(threshold);
        best_ = {};
        if (distribution.group_rests().empty()) {
            offer(distribution.top().label, distribution.top().probability);
        }
        for (const auto& entry : distribution.listed()) {
            offer(entry.label, entry.probability);
        }
        if (best_.taxon.empty() && taxonomy_->groups() > 0) {
            search_groups(distribution);
        }
        return best_;
    }

private:
    void offer(Taxon taxon, double probability) {
        const auto order = [this](const TaxonProbability<Scalar>& each) {
            return std::tuple(taxonomy_->size(each.taxon), taxonomy_->rank(each.taxon), -each.probability, each.taxon);
        };
        const TaxonProbability<Scalar> found{taxon, static_cast<Scalar>(probability)};
        if (found.probability >= threshold_ && found.probability > 0 &&
            (best_.taxon.empty() || order(found) < order(best_))) {
            best_ = found;
        }
    }

    /// Opens every group above a listed class or a part of the rest. Any other taxon then lies within one lump.
    void search_groups(const DistributionView<Scalar>& distribution) {
        opened_.clear();
        const auto open_from = [this](GroupId group) {
            for (; group != no_group; group = taxonomy_->parent(group)) {
                opened_.emplace_back(group);
            }
        };
        for (const auto& entry : distribution.listed()) {
            open_from(taxonomy_->parent(entry.label));
        }
        for (const auto& part : distribution.group_rests()) {
            open_from(part.group);
        }
        spread_.read(distribution, *taxonomy_, opened_);
        spread_.add_up(totals_);
        const Lumps& lumps = spread_.lumps;
        for (std::size_t slot = lumps.first(); slot <= lumps.last(); ++slot) {
            if (slot < lumps.last()) {
                offer(lumps.group(slot), totals_[slot] / totals_.back());
            }
            if (const double mass = spread_.weights[slot] / totals_.back();
                mass > 0 && static_cast<Scalar>(mass) >= threshold_) {
                search_lump(slot, mass / lumps.size(slot), distribution.classes());
            }
        }
    }

    /// Looks among the taxa that have only classes of this lump, each of which has the probability `each`.
    void search_lump(std::size_t slot, double each, std::size_t classes) {
        const auto meet = [&](Taxon taxon) {
            const double probability = each * static_cast<double>(taxonomy_->size(taxon));
            if (static_cast<Scalar>(probability) >= threshold_ && !has_slot(taxon)) {
                offer(taxon, probability);
                left_.push_back(taxon);
            }
        };
        const auto meet_roots = [&]<class Id>(Id /*kind*/, std::size_t count) {
            for (std::uint32_t id = 0; id < count; ++id) {
                if (taxonomy_->parent(Id{id}) == no_group) {
                    meet(Id{id});
                }
            }
        };
        left_.assign(1, spread_.lumps.group(slot));
        if (slot == spread_.lumps.last()) {
            meet_roots(GroupId{}, taxonomy_->groups());
            meet_roots(ClassId{}, static_cast<Scalar>(each) >= threshold_ ? classes : 0);
        }
        while (!left_.empty()) {
            const Taxon taxon = left_.back();
            left_.pop_back();
            if (taxon.is_group()) {
                std::ranges::for_each(taxonomy_->children(taxon.group()), meet);
            }
        }
    }

    [[nodiscard]] bool has_slot(Taxon taxon) const {
        return taxon.is_class() ? std::ranges::binary_search(spread_.labels, taxon.label())
                                : spread_.lumps.group(spread_.slot(taxon)) == taxon.group();
    }

    const Taxonomy* taxonomy_;
    Scalar threshold_ = 0;
    TaxonProbability<Scalar> best_;
    Spread spread_;
    std::vector<Taxon> opened_;
    std::vector<double> totals_;
    std::vector<Taxon> left_;  // The taxa whose children are still to be searched.
};

}  // namespace detail

/// The probability that the true class is at or under a taxon: the sum over its classes, the unlisted ones included.
/// The time does not depend on how many they are.
template <std::floating_point Scalar>
[[nodiscard]] Scalar taxon_probability(const DistributionView<Scalar>& distribution, const Taxonomy& taxonomy,
                                       Taxon taxon) {
    detail::check_taxonomy_fits(taxonomy, distribution.classes());
    if (!taxon.is_group()) {
        detail::check_id("class", taxon.label(), distribution.classes());
        if (const auto* entry = detail::find_label(distribution.listed(), taxon.label())) {
            return entry->probability;
        }
    }
    detail::Spread spread;
    spread.read(distribution, taxonomy, {&taxon, 1});
    std::vector<double> totals;
    spread.add_up(totals);
    return totals.back() > 0 ? static_cast<Scalar>(totals[spread.slot(taxon)] / totals.back()) : 0;
}

/// The deepest taxon whose probability reaches the threshold, which may be a class; no taxon if none does. At 0.5 and
/// below several can, and then it is the one with the fewest classes, and among those the likeliest.
template <std::floating_point Scalar>
[[nodiscard]] TaxonProbability<Scalar> deepest_taxon(const DistributionView<Scalar>& distribution,
                                                     const Taxonomy& taxonomy, double threshold = 0.99) {
    detail::check_taxonomy_fits(taxonomy, distribution.classes());
    detail::check_probability("threshold", threshold);
    return detail::TaxonSearch<Scalar>(taxonomy)(distribution, threshold);
}

}  // namespace crowdsage
