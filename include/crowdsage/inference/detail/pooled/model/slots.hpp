#pragma once

#include <crowdsage/core/detail/lumps.hpp>
#include <crowdsage/core/detail/spread.hpp>
#include <crowdsage/inference/detail/pooled/counts/class_counts.hpp>
#include <crowdsage/inference/detail/pooled/model/by_slot.hpp>
#include <crowdsage/inference/detail/pooled/model/item.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

// The alternatives that are scored for an item. A slot is one candidate class, or a lump of other classes. Without a
// taxonomy there is one lump. With one, there is another for each group near a vote or the classifier's best class.
namespace crowdsage::detail::pooled {

/// One item's slots, with their sizes and base rates. Reusing the object saves its allocations.
class Slots {
public:
    std::span<const ClassId> labels;
    Lumps lumps;
    std::size_t classes = 0;
    BySlot sizes;      ///< How many classes a slot has.
    BySlot base_rate;  ///< The chance that a guess names one of a slot's classes.

    template <class Scalar>
    void lay_out(const Item<Scalar>& item, ClassId best, const Frequencies& frequencies) {
        labels = item.labels;
        classes = item.scores.classes();
        frequencies_ = &frequencies;
        lumps.start(item.taxonomy);
        if (item.taxonomy.groups() > 0) {
            const auto open = [this](GroupId circle, double /*share*/) { lumps.open(circle); };
            lumps.open(item.known_group);
            for_circles(best, open);
            for (const VoteRecord& vote : item.votes) {
                lumps.open(vote.taxon.group());
                lumps.open(vote.denied.group());
                for_circles(vote.taxon, open);
            }
        }
        lumps.divide(labels, classes);
        sizes.fill((size() + BySlot::width - 1) / BySlot::width);
        for (std::size_t slot = 0; slot < size(); ++slot) {
            sizes(slot) = narrow(lumps.size(slot));
        }
        per_guess_ = 1 / frequencies.of_all(classes).guesses;
        sum_by_slot(&Frequencies::Sums::guesses, per_guess_, base_rate);
    }

    [[nodiscard]] std::size_t size() const noexcept { return lumps.last() + 1; }
    [[nodiscard]] std::size_t blocks() const noexcept { return sizes.size(); }
    [[nodiscard]] bool is_class(std::size_t slot) const noexcept { return slot < labels.size(); }

    /// The slot that holds a class, or that of an opened group.
    [[nodiscard]] std::size_t slot_of(Taxon taxon) const {
        const std::size_t slot = detail::slot_of(labels, taxon.label());
        return is_class(slot) ? slot : lumps.holding(taxon.is_group() ? taxon.group() : taxonomy().parent(taxon));
    }

    /// Fills `marks` with 1 where an answer is right, and with 0 elsewhere. `place` is the answer's own slot.
    void mark(Taxon answer, std::size_t place, BySlot& marks, Taxon denied = {}) const {
        marks.fill(blocks());
        if (answer.is_class()) {
            marks(place) = is_class(place) ? 1 : 0;
            return;
        }
        const std::size_t ruled_out = denied.empty() ? size() : slot_of(denied);
        for (std::size_t slot = 0; slot <= place; ++slot) {
            marks(slot) = lumps.covers(place, slot) && (denied.empty() || !lumps.covers(ruled_out, slot)) ? 1 : 0;
        }
    }

    /// The chance that a guess names this taxon, or a class under it.
    [[nodiscard]] double base_rate_of(Taxon taxon) const {
        return (taxon.is_class() ? frequencies_->of(taxon.label()) : sums_of(taxon.group())).guesses * per_guess_;
    }

    /// The chance that a guess names a class that this vote allows.
    [[nodiscard]] double base_rate_of(const VoteRecord& vote) const {
        const double all = vote.taxon.empty() ? 1 : base_rate_of(vote.taxon);
        return vote.denied.empty() ? all : std::max(all - base_rate_of(vote.denied), 0.0);
    }

    /// Fills `closeness` with how many times likelier than by a guess each slot and a taxon are mixed up. With
    /// probability `kin` a mix-up stays in a circle G around the taxon, and in there follows the base rates u:
    ///
    ///     closeness(j) = 1 - kin + kin * sum over the circles G that hold j of share(G) / u(G)
    void find_closeness(Taxon taxon, double kin_odds, BySlot& closeness) const {
        const bool flat = lumps.first() == lumps.last();
        closeness.fill(blocks(), flat ? 1 : 0);
        if (flat) {
            return;
        }
        const double kin = kin_odds / (1 + kin_odds);
        double elsewhere = 1;
        for_circles(taxon, [&](GroupId circle, double share) {
            closeness(lumps.holding(circle)) += narrow(kin * share / base_rate_of(circle));
            elsewhere -= kin * share;
        });
        closeness(lumps.last()) += narrow(elsewhere);
        for (std::size_t slot = lumps.last(); slot-- > 0;) {
            closeness(slot) += closeness(lumps.above(slot));
        }
    }

    /// Fills `sums` with one of the frequencies, times a scale.
    void sum_by_slot(double Frequencies::Sums::*quantity, double scale, BySlot& sums) const {
        sums.fill(blocks());
        const auto of_class = [&](std::size_t slot) {
            const double value = frequencies_->of(labels[slot]).*quantity;
            sums(slot) = narrow(scale * value);
            return value;
        };
        lumps.split([&](GroupId group) { return sums_of(group).*quantity; }, of_class,
                    frequencies_->of_all(classes).*quantity, by_lump_);
        for (std::size_t slot = lumps.first(); slot < size(); ++slot) {
            sums(slot) = lumps.size(slot) > 0 ? narrow(scale * by_lump_[slot - lumps.first()]) : 0;
        }
    }

private:
    [[nodiscard]] const Taxonomy& taxonomy() const noexcept { return lumps.taxonomy(); }
    [[nodiscard]] Frequencies::Sums sums_of(GroupId group) const {
        return frequencies_->of(group, taxonomy().size(group));
    }

    /// Calls visit(group, share) for the circles around a taxon: its nearest ancestors that each add some classes. A
    /// class that is no candidate has none.
    template <class Visit>
    void for_circles(Taxon taxon, const Visit& visit) const {
        double left = taxon.is_group() || is_class(detail::slot_of(labels, taxon.label())) ? 1 : 0;
        for (GroupId group = taxonomy().parent(taxon); group != no_group && left > least_kin;
             group = taxonomy().parent(group)) {
            if (taxonomy().size(group) > taxonomy().size(taxon)) {
                visit(group, left * nearest_kin);
                left *= 1 - nearest_kin;
                taxon = group;
            }
        }
    }

    const Frequencies* frequencies_ = nullptr;
    double per_guess_ = 1;
    mutable std::vector<double> by_lump_;
};

/// Writes probabilities by slot as the entries of a distribution and the parts of its remaining mass, and returns that.
template <class Scalar>
double write_row(const Slots& slots, std::span<const double> probabilities, std::span<ClassProbability<Scalar>> row,
                 std::vector<GroupRest<Scalar>>& rests) {
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
        row[slot] = {slots.labels[slot], static_cast<Scalar>(probabilities[slot])};
    }
    append_group_rests(slots.lumps, probabilities, rests);
    return std::accumulate(probabilities.begin() + std::ssize(row), probabilities.end(), 0.0);
}

template <class Scalar>
[[nodiscard]] Distribution<Scalar> distribution_of(const Slots& slots, std::span<const double> probabilities) {
    std::vector<ClassProbability<Scalar>> row(slots.labels.size());
    std::vector<GroupRest<Scalar>> rests;
    const auto rest = static_cast<Scalar>(write_row<Scalar>(slots, probabilities, row, rests));
    return {Unchecked{}, slots.classes, std::move(row), rest, std::move(rests)};
}

}  // namespace crowdsage::detail::pooled
