#pragma once

// The changes to a campaign's options and sizes.

#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <cstddef>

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
            state.lineage.note(state.number + 1, options.inference);
        }
    }
    state.options = options;
    state.retired = std::move(retired);
    state.unfitted = PooledModel<Scalar>(Unchecked{}, options.fixed);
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
    state.shelves.grow(change.to, state.taxonomy().groups());
    state.counts[static_cast<std::size_t>(ItemStatus::open)] += change.to.items - from.items;
    if (change.to.classes > from.classes) {
        state.lineage.note(state.number + 1, change.to.classes);
    }
    for (std::size_t item = from.items; item < change.to.items; ++item) {
        state.edit_evidence(static_cast<ItemId>(item));
    }
}

}  // namespace crowdsage::detail
