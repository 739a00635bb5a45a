#pragma once

// A distribution laid out over a taxonomy, to read the probabilities of groups or to change them.

#include <algorithm>
#include <crowdsage/core/detail/lumps.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Appends the lumps' weights, which are by slot, as parts of a remaining mass.
template <class Scalar>
void append_group_rests(const Lumps& lumps, std::span<const double> weights, std::vector<GroupRest<Scalar>>& rests) {
    for (std::size_t slot = lumps.first(); slot < lumps.last(); ++slot) {
        if (lumps.size(slot) > 0) {
            rests.push_back({lumps.group(slot), static_cast<Scalar>(weights[slot])});
        }
    }
}

/// A distribution as a weight for each slot of some Lumps. Using the object again saves its allocations.
class Spread {
public:
    std::vector<ClassId> labels;  // The listed classes, in rising order.
    Lumps lumps;
    std::vector<double> weights;  // By slot.

    /// Takes a distribution, and gives each of `wanted` a slot of its own too. The taxonomy is borrowed.
    template <class Scalar>
    void read(const DistributionView<Scalar>& distribution, const Taxonomy& taxonomy,
              std::span<const Taxon> wanted = {}) {
        labels.clear();
        lumps.start(taxonomy);
        for (const auto& entry : distribution.listed()) {
            labels.push_back(entry.label);
        }
        for (const auto& part : distribution.group_rests()) {
            lumps.open(part.group);
        }
        for (const Taxon taxon : wanted) {
            lumps.open(taxon.group());
            const auto place = std::lower_bound(labels.begin(), labels.end(), taxon.label());
            if (taxon.is_class() && (place == labels.end() || *place != taxon.label())) {
                labels.insert(place, taxon.label());
            }
        }
        lumps.divide(labels, distribution.classes());
        classes_ = distribution.classes();
        share_out(distribution);
    }

    /// The slot of a taxon that is listed or was wanted.
    [[nodiscard]] std::size_t slot(Taxon taxon) const {
        return taxon.is_group()
                   ? lumps.holding(taxon.group())
                   : static_cast<std::size_t>(std::ranges::lower_bound(labels, taxon.label()) - labels.begin());
    }

    /// Replaces `totals` by the weight at or under each slot. The last is that of all classes.
    void add_up(std::vector<double>& totals) const {
        totals = weights;
        for (std::size_t each = 0; each < lumps.last(); ++each) {
            totals[lumps.above(each)] += totals[each];
        }
    }

    /// Multiplies the weights outside a wanted group, and those of a wanted taxon that is denied.
    void scale_outside(GroupId group, double factor, Taxon denied = {}) {
        for (std::size_t each = 0; each < weights.size(); ++each) {
            weights[each] *= is_inside(each, group, denied) ? 1 : factor;
        }
    }

    /// Rules out what is outside a wanted group or in a denied taxon. If no weight is left, the classes get equal ones.
    void keep_only(GroupId group, Taxon denied = {}) {
        scale_outside(group, 0, denied);
        const bool weightless = std::ranges::max(weights) == 0;
        for (std::size_t each = 0; each < weights.size() && weightless; ++each) {
            weights[each] = is_inside(each, group, denied) ? lumps.size(each) : 0;
        }
    }

    /// The number of classes that keep_only() leaves.
    [[nodiscard]] double size(GroupId group, Taxon denied) const {
        const Taxonomy& taxonomy = lumps.taxonomy();
        return static_cast<double>((group == no_group ? classes_ : taxonomy.size(group)) - taxonomy.size(denied));
    }

    /// Scales the weights to sum to 1.
    void normalise() {
        const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
        std::ranges::transform(weights, weights.begin(), [sum](double weight) { return weight / sum; });
    }

    /// The weights as a distribution. They must sum to 1.
    template <class Scalar>
    [[nodiscard]] Distribution<Scalar> distribution() const {
        std::vector<ClassProbability<Scalar>> listed(labels.size());
        for (std::size_t each = 0; each < labels.size(); ++each) {
            listed[each] = {labels[each], static_cast<Scalar>(weights[each])};
        }
        std::vector<GroupRest<Scalar>> rests;
        append_group_rests(lumps, weights, rests);
        const double rest = std::accumulate(weights.begin() + std::ssize(labels), weights.end(), 0.0);
        return {Unchecked{}, classes_, std::move(listed), static_cast<Scalar>(rest), std::move(rests)};
    }

private:
    /// A part of the remaining mass, and the classes that share it.
    struct Part {
        double mass = 0;
        double classes = 0;
        bool given = false;
    };

    /// The slots are finer than the distribution's own, so each new one takes its share of the part that it lies in.
    template <class Scalar>
    void share_out(const DistributionView<Scalar>& distribution) {
        parts_.assign(lumps.last() + 1, {});
        parts_.back() = {distribution.rest(), 0, true};
        for (const auto& [group, probability] : distribution.group_rests()) {
            parts_[lumps.holding(group)] = {probability, 0, true};
            parts_.back().mass = std::max(parts_.back().mass - probability, 0.0);
        }
        // Less than this share of the remaining mass is what rounding left of it.
        constexpr double rounding = 4 * std::numeric_limits<Scalar>::epsilon();
        parts_.back().mass *= parts_.back().mass > rounding * distribution.rest() ? 1 : 0;
        auto listed = distribution.listed();
        for (std::size_t each = 0; each < labels.size() && !listed.empty(); ++each) {
            if (labels[each] == listed.front().label) {
                parts_[each] = {listed.front().probability, 0, true};
                listed = listed.subspan(1);
            }
        }
        for (std::size_t each = 0; each < parts_.size(); ++each) {
            part_of(each).classes += lumps.size(each);
        }
        weights.resize(parts_.size());
        for (std::size_t each = 0; each < parts_.size(); ++each) {
            weights[each] = part_of(each).mass * (lumps.size(each) / std::max(part_of(each).classes, 1.0));
        }
    }

    [[nodiscard]] bool is_inside(std::size_t each, GroupId group, Taxon denied) const {
        return lumps.covers(lumps.holding(group), each) && (denied.empty() || !lumps.covers(slot(denied), each));
    }

    [[nodiscard]] Part& part_of(std::size_t each) noexcept {
        while (!parts_[each].given) {
            each = lumps.above(each);
        }
        return parts_[each];
    }

    std::size_t classes_ = 0;
    std::vector<Part> parts_;  // By slot.
};

}  // namespace crowdsage::detail
