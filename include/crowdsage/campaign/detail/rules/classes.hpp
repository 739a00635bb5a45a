#pragma once

// Classes, their examples and their taxonomy: adding, merging, splitting and moving.

#include <algorithm>
#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/class_rewrite.hpp>
#include <crowdsage/campaign/detail/rules/features.hpp>
#include <crowdsage/campaign/detail/rules/items.hpp>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

namespace crowdsage {
namespace detail {

/// The given examples that a class has, or the ones that it lacks, in rising order.
[[nodiscard]] inline std::vector<ExampleId> select_examples(std::span<const ExampleId> examples,
                                                            std::span<const ExampleId> of_class, bool has) {
    std::vector<ExampleId> selected;
    std::ranges::copy_if(examples, std::back_inserter(selected),
                         [&](ExampleId example) { return std::ranges::binary_search(of_class, example) == has; });
    std::ranges::sort(selected);
    return selected;
}

template <class Scalar>
void put_examples(Journal<Scalar>& journal, ClassId label, std::span<const ExampleId> examples) {
    const AddExamples change{label, select_examples(examples, journal.state().examples[label], /*has=*/false)};
    if (!change.examples.empty()) {
        journal.put(change);
    }
}

/// Removes examples of a class, and ends the sessions that have yet to show one.
template <class Scalar>
void put_removed_examples(Journal<Scalar>& journal, ClassId label, std::span<const ExampleId> examples) {
    const RemoveExamples change{label, select_examples(examples, journal.state().examples[label], /*has=*/true)};
    if (!change.examples.empty()) {
        journal.put(change);
        end_sessions(journal, [&](const SessionQuiz& /*quiz*/, const Question& question) {
            return question.true_class == label && std::ranges::binary_search(change.examples, question.example);
        });
    }
}

/// Grows the tree. What a vote earns depends on the tree, so the credits that can change are given again. Items on
/// which a group was named are rescored, since that group may now hold more.
template <class Scalar>
void put_tree_growth(ItemUpdater<Scalar>& updater, const GrowTaxonomy& growth) {
    const CampaignState<Scalar>& state = updater.state();
    const auto names_group = [](const SetVote& stored) {
        return stored.group != no_group || stored.locked.group != no_group;
    };
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        if (const ItemState& item = state.items[id];
            item.standing.credited().is_group() ||
            (item.any_group && std::ranges::any_of(state.votes(ItemId{id}).stored(), names_group))) {
            updater.suspend(ItemId{id});
        }
    }
    updater.put_tree(growth);
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        const ItemId item{id};
        if (!state.votes(item).for_groups().empty() || state.evidence.known_taxon(item).is_group()) {
            updater.rescore({&item, 1}, Hysteresis::on);
        } else {
            updater.review(item);
        }
    }
}

/// A copy of a tree in which a taxon has another parent, or none. A class that `retires` is no longer an outside class.
[[nodiscard]] inline Taxonomy with_parent(const Taxonomy& from, Taxon moved, GroupId parent, bool retires) {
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

}  // namespace detail

template <std::floating_point Scalar>
ClassId Campaign<Scalar>::add_class(std::span<const ExampleId> examples) {
    const auto label = static_cast<ClassId>(sizes().classes);
    detail::put_growth(*journal_, {.classes = 1});
    add_examples(label, examples);
    return label;
}

template <std::floating_point Scalar>
void Campaign<Scalar>::add_examples(ClassId label, std::span<const ExampleId> examples) {
    state().check_current(label);
    detail::put_examples(*journal_, label, examples);
    journal_->commit();
}

template <std::floating_point Scalar>
void Campaign<Scalar>::remove_examples(ClassId label, std::span<const ExampleId> examples) {
    detail::put_removed_examples(*journal_, label, examples);
    for (const ExampleId example : examples) {
        detail::put_features(*journal_, example, label, {});
    }
    journal_->commit();
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::merge_classes(ClassId from, ClassId into, double now) {
    detail::check_id("class", from, sizes().classes);
    detail::check_id("class", into, sizes().classes);
    detail::check_time("now", now);
    if (from == into) {
        detail::fail("class ", from, " cannot be merged into itself");
    }
    const detail::ClassMap& class_map = state().class_map;
    if (class_map.has(from) && class_map.classes({&from, 1}) == class_map.classes({&into, 1})) {
        return {};
    }
    state().check_current(from);
    state().check_current(into);
    detail::put_examples(*journal_, into, state().examples[from]);
    detail::put_removed_examples(*journal_, from, state().examples[from]);
    const Taxonomy tree = detail::with_parent(taxonomy(), from, no_group, /*retires=*/true);
    const Taxon fallback = tree.parent(into) != no_group ? Taxon(tree.parent(into)) : Taxon(into);
    return detail::ClassRewrite<Scalar>(*journal_, now, {{{from, {{into}}}}}, tree, {from}, fallback).run();
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::split_class(ClassId label, std::span<const ClassId> parts, double now) {
    detail::check_id("class", label, sizes().classes);
    detail::check_at_least("the number of parts", parts.size(), 2);
    detail::check_class_list("part", parts, sizes().classes);
    detail::check_time("now", now);
    detail::Replacement replacement{{parts.begin(), parts.end()}};
    std::ranges::sort(replacement.classes);
    if (state().class_map.has(label) && state().class_map.entries.at(label).classes == replacement.classes) {
        return {};
    }
    state().check_current(label);
    Taxonomy tree = detail::with_parent(taxonomy(), label, no_group, /*retires=*/true);
    for (const ClassId part : parts) {
        state().check_current(part);
        if (part == label) {
            detail::fail("class ", label, " cannot be one of its own parts; add a new class for what keeps its name");
        }
    }
    Taxon shared = detail::lowest_around(tree, parts);
    if (shared.empty()) {
        shared = tree.add_group(taxonomy().parent(label));
        for (const ClassId part : parts) {
            if (tree.parent(part) != no_group) {
                detail::fail("the parts share no group, and class ", part,
                             " is in one; all must be under one group, or in none");
            }
            tree.set_parent(part, shared.group());
        }
    }
    replacement.group = shared.group();
    detail::put_removed_examples(*journal_, label, state().examples[label]);
    return detail::ClassRewrite<Scalar>(*journal_, now, {{{label, replacement}}}, tree, {label, parts.front()}, shared)
        .run();
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::move_taxon(Taxon taxon, GroupId parent, double now) {
    if (!taxon.is_group()) {
        state().check_current(taxon.label());
    }
    detail::check_time("now", now);
    if (taxonomy().parent(taxon) == parent) {
        return {};
    }
    const Taxonomy tree = detail::with_parent(taxonomy(), taxon, parent, /*retires=*/false);
    return detail::ClassRewrite<Scalar>(*journal_, now, {}, tree, {taxon}, parent != no_group ? parent : taxon).run();
}

template <std::floating_point Scalar>
Taxon Campaign<Scalar>::heir(ClassId label) const {
    detail::check_id("class", label, sizes().classes);
    return state().class_map.taxon(label);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_taxonomy(const Taxonomy& taxonomy, double now) {
    const Taxonomy& from = state().taxonomy();
    detail::check_time("now", now);
    detail::check_range("the taxonomy's number of classes", taxonomy.classes(), 0, from.classes());
    detail::check_range("the taxonomy's number of groups", taxonomy.groups(), from.groups(), max_count);
    detail::for_links(from, [&](Taxon child, GroupId parent) {
        if (taxonomy.parent(child) != parent) {
            detail::fail(detail::name_of(child), " has the parent ", parent,
                         " and must keep it; only move_taxon() changes a parent");
        }
    });
    for (const ClassId label : from.outside()) {
        if (!taxonomy.is_outside(label)) {
            detail::fail("class ", label, " lies outside the list and must stay so; a campaign's taxonomy only grows");
        }
    }
    const auto growth = detail::GrowTaxonomy::between(from, taxonomy);
    if (growth.groups == from.groups() && growth.links.empty() && growth.outside.empty()) {
        return {};
    }
    for (const detail::StoredLink& link : growth.links) {
        if (link.label != no_class) {
            state().check_current(link.label);
        }
    }
    std::ranges::for_each(growth.outside, [this](ClassId label) { state().check_current(label); });
    detail::ItemUpdater updater(*journal_, now);
    detail::put_tree_growth(updater, growth);
    return updater.commit();
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_indivisible(GroupId group, bool indivisible, double now) {
    detail::check_id("group", group, taxonomy().groups());
    detail::check_time("now", now);
    if (state().indivisible.contains(group) == indivisible) {
        return {};
    }
    journal_->put(detail::SetIndivisible{group, indivisible});
    detail::ItemUpdater updater(*journal_, now);
    updater.review_all();
    return updater.commit();
}

template <std::floating_point Scalar>
std::vector<GroupId> Campaign<Scalar>::indivisible() const {
    return {state().indivisible.begin(), state().indivisible.end()};
}

}  // namespace crowdsage
