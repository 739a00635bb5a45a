#pragma once

// Adding items, examples and groups to a campaign.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/inheriting.hpp>
#include <crowdsage/campaign/detail/rules/scoring.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <cstddef>
#include <cstdint>
#include <span>

namespace crowdsage::detail {

template <class Scalar>
void put_growth(Journal<Scalar>& journal, const Sizes& added) {
    const Sizes from = journal.state().evidence.sizes();
    check_range("the number of new classes", added.classes, 0, max_count - from.classes);
    check_range("the number of new items", added.items, 0, max_count - from.items);
    check_range("the number of new annotators", added.annotators, 0, max_count - from.annotators);
    if (added != Sizes{}) {
        journal.put(Grow{{from.classes + added.classes, from.items + added.items, from.annotators + added.annotators}});
    }
}

template <class Scalar>
void check_prior_classes(const CampaignState<Scalar>& state, std::size_t classes) {
    check_range("the number of classes in the classifier's probabilities", classes, 0, state.evidence.classes());
}

/// Adds `count` items, the classifier's probabilities for each being prior_of(position).
template <class Scalar, class PriorOf>
Update add_items(Journal<Scalar>& journal, std::size_t count, const PriorOf& prior_of) {
    const CampaignState<Scalar>& state = journal.state();
    const std::size_t first = state.items.size();
    put_growth(journal, {.items = count});
    Random random = state.random;
    Settling settling(journal, 0);
    for (std::size_t position = 0; position < count; ++position) {
        const auto item = static_cast<ItemId>(first + position);
        // The lot is drawn for every item, since a later refit may validate it without votes.
        if (uniform(random) < state.options.audit_share) {
            journal.put(SetStanding{item, {.audit = VoteAudit::drawn}});
        }
        if (const DistributionView<Scalar> prior = prior_of(position); !prior.listed().empty()) {
            journal.put(SetPrior<Scalar>{inherited_prior(state, item, prior)});
            settling.update(score_item(state, item));
        }
    }
    if (count > 0) {
        journal.put(SetRandom{random.state()});
    }
    return settling.commit();
}

/// What a vote earns depends on the tree, so the credits that it can change are given again. Items on which a group was
/// named are rescored, since that group may now hold more.
template <class Scalar>
void put_tree_growth(Settling<Scalar>& settling, const GrowTaxonomy& growth) {
    const CampaignState<Scalar>& state = settling.state();
    const auto names_group = [](const SetVote& whole) {
        return whole.group != no_group || whole.told.group != no_group;
    };
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        if (const ItemState& item = state.items[id];
            item.standing.credited().is_group() ||
            (item.any_group && std::ranges::any_of(state.vote_store.whole(ItemId{id}, item), names_group))) {
            settling.suspend(ItemId{id});
        }
    }
    settling.put_tree(growth);
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        const ItemId item{id};
        if (!state.vote_store.group_votes(item, state[item]).empty() || state.evidence.known_taxon(item).is_group()) {
            settling.rescore({&item, 1}, Memory::kept);
        } else {
            settling.review(item);
        }
    }
}

template <class Scalar>
Update extend_taxonomy(Journal<Scalar>& journal, const Taxonomy& to, double now) {
    const Taxonomy& from = journal.state().taxonomy();
    check_time("now", now);
    check_range("the taxonomy's number of classes", to.classes(), 0, from.classes());
    check_range("the taxonomy's number of groups", to.groups(), from.groups(), max_count);
    for_links(from, [&](Taxon child, GroupId parent) {
        if (to.parent(child) != parent) {
            fail(name_of(child), " has the parent ", parent, " and must keep it; only move_taxon() changes a parent");
        }
    });
    for (const ClassId label : from.outside()) {
        if (!to.is_outside(label)) {
            fail("class ", label, " lies outside the list and must stay so; a campaign's taxonomy only grows");
        }
    }
    const GrowTaxonomy growth = GrowTaxonomy::between(from, to);
    if (growth.groups == from.groups() && growth.links.empty() && growth.outside.empty()) {
        return {};
    }
    for (const StoredLink& link : growth.links) {
        if (link.label != no_class) {
            check_current(journal.state(), link.label);
        }
    }
    std::ranges::for_each(growth.outside, [&](ClassId label) { check_current(journal.state(), label); });
    Settling settling(journal, now);
    put_tree_growth(settling, growth);
    return settling.commit();
}

/// Puts those of the examples that the class does not have yet.
template <class Scalar>
void put_examples(Journal<Scalar>& journal, ClassId label, std::span<const ExampleId> examples) {
    const std::span<const ExampleId> held = journal.state().examples[label];
    AddExamples change{label, {examples.begin(), examples.end()}};
    std::erase_if(change.examples, [held](ExampleId example) { return std::ranges::binary_search(held, example); });
    std::sort(change.examples.begin(), change.examples.end());
    if (!change.examples.empty()) {
        journal.put(change);
    }
}

}  // namespace crowdsage::detail
