#pragma once

// The changes to a campaign's options, sizes and classes.

#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/inference/detail/pooled/shared_model.hpp>
#include <cstddef>
#include <utility>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetOptions& change) {
    CampaignOptions options = change.options;
    options.fixed = {};
    std::vector<NamedValue> retired;
    for (const auto& [name, value] : change.fixed) {
        if (const ParameterField* field = find_parameter(name)) {
            options.fixed.*field->fixed = value;
        } else {
            retired.emplace_back(name, value);
        }
    }
    check_options(options);
    if (options.inference != state.options.inference) {
        state.model.reset();
        state.patches.clear();
        if (!state.items.empty()) {
            state.history.note(state.number + 1, options.inference);
        }
    }
    state.options = options;
    state.retired = std::move(retired);
    state.unfitted = pooled::unfitted_model<Scalar>(options.fixed);
    state.edit_all();
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetRandom& change) {
    state.random = Random(change.state);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const Grow& change) {
    const Sizes from = state.evidence.sizes();
    state.evidence.grow(change.to);
    state.posterior.grow(change.to.items, change.to.classes);
    state.items.resize(change.to.items);
    state.annotators.resize(change.to.annotators);
    state.examples.grow(change.to.classes);
    state.skills.grow(change.to);
    state.crowd.grow({.classes = change.to.classes, .annotators = 1});
    state.item_index.grow(change.to, state.taxonomy().groups());
    state.counts.open += change.to.items - from.items;
    if (change.to.classes > from.classes) {
        state.history.note(state.number + 1, change.to.classes);
    }
    for (std::size_t item = from.items; item < change.to.items; ++item) {
        state.edit_evidence(static_cast<ItemId>(item));
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const AddExamples& change) {
    const bool first = state.examples[change.label].empty();
    for (const ExampleId example : change.examples) {
        state.examples.add(change.label, example);
    }
    if (first && state.examples.teachable().size() == 2) {
        state.edit_all();
    } else if (first) {
        for (const Demand demand : {Demand::available, Demand::leased_out}) {
            for (const ItemId item : state.item_index[demand].waived.to_vector()) {
                state.edit(item);
            }
        }
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const RemoveExamples& change) {
    for (const ExampleId example : change.examples) {
        state.examples.remove(change.label, example);
    }
    if (state.examples[change.label].empty()) {
        state.edit_all();
    }
}

template <class Scalar>
void grow_taxonomy(CampaignState<Scalar>& state, Taxonomy tree, const GrowTaxonomy& growth) {
    while (tree.groups() < growth.groups) {
        tree.add_group();
    }
    state.history.note(state.number + 1, growth.groups, growth.outside);
    for (const auto& [label, group, parent] : growth.links) {
        tree.set_parent(label != no_class ? Taxon(label) : Taxon(group), parent);
        state.history.note(state.number + 1, label, group, parent);
    }
    for (const ClassId label : growth.outside) {
        tree.set_outside(label);
    }
    state.skills.set_taxonomy(tree);
    state.evidence.set_taxonomy(Unchecked{}, std::move(tree));  // Replaced votes may name a group that is now empty.
    state.item_index.grow(state.evidence.sizes(), state.taxonomy().groups());
    state.edit_all();
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const GrowTaxonomy& change) {
    grow_taxonomy(state, state.taxonomy(), change);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const ReplaceTaxonomy& change) {
    check_range("the taxonomy's number of groups", change.tree.groups, state.taxonomy().groups(), max_count);
    grow_taxonomy(state, Taxonomy(state.evidence.classes()), change.tree);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetTransfer& change) {
    state.skills.set_transfer(change.share);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetIndivisible& change) {
    check_id("group", change.group, state.taxonomy().groups());
    if (change.indivisible) {
        state.indivisible.insert(change.group);
    } else {
        state.indivisible.erase(change.group);
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetReplacement& change) {
    check_id("class", change.label, state.evidence.classes());
    check_answer(change.replacement.classes, state.evidence.classes());
    state.class_map.entries[change.label] = change.replacement;
}

}  // namespace crowdsage::detail
