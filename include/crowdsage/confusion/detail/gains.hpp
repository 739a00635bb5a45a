#pragma once

// Someone's chance of success on an item, as a product of two sparse vectors:
//     success = untrained + p(one unlisted class) * (total gain) + sum over keys of term * gain.
// Without a taxonomy the keys are the classes. With one, each group has two more, so that neither vector has to list
// the classes of a large genus. An entry is a ClassTally whose label is the key.
//
// - Class j. The gain is skill - untrained, less its parent's lift. The term is p(j), less the probability of an
//   unlisted class in its lump.
// - The lift of group g. The gain is that on a child of g which they have never met. The term is the sum of the terms
//   of g's listed children.
// - All under g. The gain is the sum over its classes. The term is what an unlisted class in g's lump has more than one
//   in the lump around it.

#include <algorithm>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/core/detail/spread.hpp>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// The groups' keys come after the classes.
struct GainKeys {
    std::size_t classes;

    [[nodiscard]] ClassId lift(GroupId group) const noexcept {
        return static_cast<ClassId>(classes + 2 * index(group));
    }
    [[nodiscard]] ClassId under(GroupId group) const noexcept { return static_cast<ClassId>(index(lift(group)) + 1); }
    [[nodiscard]] std::size_t count(const Taxonomy& taxonomy) const noexcept { return classes + 2 * taxonomy.groups(); }
};

/// Sorts the entries from `first` on, and adds up those of one key.
inline void merge_keys(std::vector<ClassTally>& entries, std::size_t first) {
    std::stable_sort(entries.begin() + static_cast<std::ptrdiff_t>(first), entries.end(), by_label);
    add_neighbours(entries, first);
}

/// The weight of a class among tallies that are sorted by class, or 0.
[[nodiscard]] inline double tally_of(std::span<const ClassTally> sorted, ClassId label) noexcept {
    const ClassTally* found = find_label(sorted, label);
    return found != nullptr ? found->weight : 0;
}

/// An annotator's vector at one moment.
struct Gains {
    std::vector<ClassTally> entries;  // In rising order of key.
    double total = 0;                 // Over all classes.

    template <class Scalar>
    Gains(const Skills<Scalar>& skills, AnnotatorId annotator, double now) {
        for (const Practice& practice : skills.practice(annotator)) {
            entries.push_back({practice.label, double{skills.skill(practice, now)} - skills.untrained()});
            total += entries.back().weight;
        }
        if (skills.taxonomy().groups() > 0) {
            add_groups(skills.taxonomy(), {skills.classes()}, skills.transfer());
        }
    }

private:
    void add_groups(const Taxonomy& taxonomy, GainKeys keys, double transfer) {
        std::vector<std::pair<GroupId, std::size_t>> by_parent;
        const std::size_t practised = entries.size();
        by_parent.reserve(practised);
        for (std::size_t place = 0; place < practised; ++place) {
            by_parent.emplace_back(taxonomy.parent(entries[place].label), place);
        }
        std::sort(by_parent.begin(), by_parent.end());
        for (auto next = by_parent.begin(); next != by_parent.end() && next->first != no_group;) {
            const auto first = next;
            const GroupId parent = first->first;
            SiblingGains siblings;
            for (; next != by_parent.end() && next->first == parent; ++next) {
                siblings.add(entries[next->second].weight);
            }
            const double lift = transfer * siblings.mean();
            std::for_each(first, next, [&](const auto& child) { entries[child.second].weight -= lift; });
            const auto children = taxonomy.children(parent);
            const auto classes = std::ranges::partition_point(children, &Taxon::is_class) - children.begin();
            const double unmet = lift * (static_cast<double>(classes) - siblings.classes);
            total += unmet;
            entries.push_back({keys.lift(parent), lift});
            for (GroupId group = parent; group != no_group; group = taxonomy.parent(group)) {
                entries.push_back({keys.under(group), siblings.sum + unmet});
            }
        }
        merge_keys(entries, practised);
    }
};

/// An item's vector. Using the object again saves its allocations.
class SuccessTerms {
public:
    std::vector<ClassTally> entries;  // In rising order of key.
    double each = 0;                  // The probability of an unlisted class in no group's lump.

    template <class Scalar>
    void read(const DistributionView<Scalar>& item, const Taxonomy& taxonomy) {
        each = item.rest_each();
        entries.clear();
        for (const auto& entry : item.listed()) {
            entries.push_back({entry.label, entry.probability - each});
        }
        if (taxonomy.groups() == 0) {
            return;
        }
        const GainKeys keys{item.classes()};
        const std::size_t listed = entries.size();
        if (!item.group_rests().empty()) {
            spread_.read(item, taxonomy);
            follow_lumps(keys);
        }
        for (std::size_t slot = 0; slot < listed; ++slot) {
            if (const GroupId parent = taxonomy.parent(entries[slot].label); parent != no_group) {
                entries.push_back({keys.lift(parent), entries[slot].weight});
            }
        }
        merge_keys(entries, listed);
    }

    /// The equation at the top of this file, held between 0 and 1.
    [[nodiscard]] double success(double untrained, std::span<const ClassTally> gains,
                                 double total_gain) const noexcept {
        double sum = untrained + each * total_gain;
        for (const ClassTally& term : entries) {
            if (const ClassTally* gain = find_label(gains, term.label)) {
                sum += term.weight * gain->weight;
            }
        }
        return std::clamp(sum, 0.0, 1.0);
    }

private:
    /// From the outermost lump inwards, turns each weight into that of one class.
    void follow_lumps(GainKeys keys) {
        const Lumps& lumps = spread_.lumps;
        std::vector<double>& density = spread_.weights;
        each = density.back() = lumps.size(lumps.last()) > 0 ? density.back() / lumps.size(lumps.last()) : 0;
        for (std::size_t slot = lumps.last(); slot-- > 0;) {
            const double around = density[lumps.above(slot)];
            density[slot] = lumps.size(slot) > 0 ? density[slot] / lumps.size(slot) : around;
            if (slot < lumps.first()) {
                entries[slot].weight = density[slot] - around;
            } else {
                entries.push_back({keys.under(lumps.group(slot)), density[slot] - around});
            }
        }
    }

    Spread spread_;
};

/// One annotator's chances on many items, with their skills read and faded once. The skills are borrowed.
template <class Scalar>
class Chances {
public:
    Chances(const Skills<Scalar>& skills, AnnotatorId annotator, double now)
        : skills_(&skills), gains_(skills, annotator, now) {}

    [[nodiscard]] double success(const DistributionView<Scalar>& item) {
        terms_.read(item, skills_->taxonomy());
        return terms_.success(skills_->untrained(), gains_.entries, gains_.total);
    }

    [[nodiscard]] double skill(ClassId label) const {
        const GroupId parent = skills_->taxonomy().parent(label);
        return skills_->untrained() + tally_of(gains_.entries, label) +
               (parent != no_group ? tally_of(gains_.entries, GainKeys{skills_->classes()}.lift(parent)) : 0);
    }

private:
    const Skills<Scalar>* skills_;
    Gains gains_;
    SuccessTerms terms_;
};

}  // namespace crowdsage::detail
