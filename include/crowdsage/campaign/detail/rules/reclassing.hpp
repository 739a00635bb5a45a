#pragma once

// Merging classes, splitting one, and moving a taxon in the tree.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/growing.hpp>
#include <crowdsage/campaign/detail/rules/inheriting.hpp>
#include <crowdsage/campaign/detail/rules/removing.hpp>
#include <crowdsage/campaign/detail/rules/revision.hpp>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// A copy in which a taxon has another parent, or none. A class that `retires` no longer lies outside the list.
[[nodiscard]] inline Taxonomy regrafted(const Taxonomy& from, Taxon moved, GroupId parent, bool retires) {
    Taxonomy to(from.classes());
    while (to.groups() < from.groups()) {
        to.add_group();
    }
    for_links(from, [&](Taxon child, GroupId above) {
        if (child != moved) {
            to.set_parent(child, above);
        }
    });
    if (parent != no_group) {
        to.set_parent(moved, parent);
    }
    for (const ClassId label : from.outside()) {
        if (!retires || label != moved) {
            to.set_outside(label);
        }
    }
    return to;
}

/// The lowest group at or above a taxon, or else the taxon.
[[nodiscard]] inline Taxon group_around(const Taxonomy& tree, Taxon taxon) {
    return taxon.is_class() && tree.parent(taxon) != no_group ? tree.parent(taxon) : taxon;
}

template <class Scalar>
Update merge_classes(Journal<Scalar>& journal, ClassId from, ClassId into, double now) {
    const CampaignState<Scalar>& state = journal.state();
    check_id("class", from, state.evidence.classes());
    check_id("class", into, state.evidence.classes());
    check_time("now", now);
    if (from == into) {
        fail("class ", from, " cannot be merged into itself");
    }
    if (state.heirs.has(from) && state.heirs.classes({&from, 1}) == state.heirs.classes({&into, 1})) {
        return {};
    }
    check_current(state, from);
    check_current(state, into);
    const std::vector<ExampleId> examples(state.examples[from].begin(), state.examples[from].end());
    put_examples(journal, into, examples);
    put_removed_examples(journal, from, examples);
    const Taxonomy tree = regrafted(state.taxonomy(), from, no_group, /*retires=*/true);
    return Revision<Scalar>(journal, now, {{{from, {{into}}}}}, tree, {from}, group_around(tree, into)).run();
}

template <class Scalar>
Update split_class(Journal<Scalar>& journal, ClassId label, std::span<const ClassId> parts, double now) {
    const CampaignState<Scalar>& state = journal.state();
    check_id("class", label, state.evidence.classes());
    check_at_least("the number of parts", parts.size(), 2);
    check_class_list("part", parts, state.evidence.classes());
    check_time("now", now);
    Heirs heirs{{parts.begin(), parts.end()}};
    std::sort(heirs.classes.begin(), heirs.classes.end());
    if (state.heirs.has(label) && state.heirs.entries.at(label).classes == heirs.classes) {
        return {};
    }
    check_current(state, label);
    Taxonomy tree = regrafted(state.taxonomy(), label, no_group, /*retires=*/true);
    for (const ClassId part : parts) {
        check_current(state, part);
        if (part == label) {
            fail("class ", label, " cannot be one of its own parts; add a new class for what keeps its name");
        }
    }
    Taxon shared = lowest_around(tree, parts);
    if (shared.empty()) {
        shared = tree.add_group(state.taxonomy().parent(label));
        for (const ClassId part : parts) {
            if (tree.parent(part) != no_group) {
                fail("the parts share no group, and class ", part,
                     " is in one; all must be under one group, or in none");
            }
            tree.set_parent(part, shared.group());
        }
    }
    heirs.group = shared.group();
    put_removed_examples(journal, label, std::vector(state.examples[label].begin(), state.examples[label].end()));
    return Revision<Scalar>(journal, now, {{{label, heirs}}}, tree, {label, parts.front()}, shared).run();
}

template <class Scalar>
Update move_taxon(Journal<Scalar>& journal, Taxon taxon, GroupId parent, double now) {
    const CampaignState<Scalar>& state = journal.state();
    if (!taxon.is_group()) {
        check_current(state, taxon.label());
    }
    check_time("now", now);
    if (state.taxonomy().parent(taxon) == parent) {
        return {};
    }
    const Taxonomy tree = regrafted(state.taxonomy(), taxon, parent, /*retires=*/false);
    return Revision<Scalar>(journal, now, {}, tree, {taxon}, parent != no_group ? parent : taxon).run();
}

}  // namespace crowdsage::detail
