#pragma once

// The changes to features, and to the scores that are learned from them.

#include <crowdsage/campaign/detail/state/apply/items.hpp>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const UseFeatures& change) {
    check_range("the length of a feature vector", change.source.size, 0, max_feature_size);
    LearningState<Scalar>& learning = state.edit_learning(change.source.name, change.source.size);
    learning.source = change.source;
    learning.features = learning.example_features = {};
    learning.examples.clear();
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetFeatures& change) {
    const std::vector<float> numbers = change.features.floats();
    check_id("item", change.item, state.items.size());
    state.learning.check(index(change.item), numbers);
    state.edit_learning(change.item, change.features.bits).features.set(index(change.item), numbers);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetExampleFeatures& change) {
    const std::vector<float> numbers = change.features.floats();
    check_id("class", change.label, state.evidence.classes());
    state.learning.check(static_cast<std::uint64_t>(change.example), numbers);
    LearningState<Scalar>& learning = state.edit_learning(change.example, change.label, change.features.bits);
    auto& example =
        learning.examples.insert({change.example, {change.label, learning.example_features.rows()}}).first->second;
    example.label = change.label;
    learning.example_features.set(example.row, numbers);
    if (numbers.empty()) {
        learning.examples.erase(change.example);
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetLearnedPrior<Scalar>& change) {
    const ItemId item = change.row.item;
    LearningState<Scalar>& learning = state.learning;
    state.edit(item);
    learning.learned.resize(state.items.size());
    learning.given.grow(state.items.size(), state.evidence.classes());
    if (!learning.learned[index(item)]) {
        learning.given.set(item, state.evidence.priors()[item]);
    }
    learning.learned[index(item)] = !change.row.listed.empty();
    state.evidence.set_prior(item, change.row.listed.empty() ? learning.given[item] : checked_row(state, change.row));
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetLearningAge& change) {
    state.learning.age = change.age;
}

}  // namespace crowdsage::detail
