#pragma once

// The changes to the model and to the features that refits learn from.

#include <crowdsage/campaign/detail/state/apply/items.hpp>
#include <crowdsage/inference/detail/pooled/saved/format.hpp>
#include <crowdsage/inference/detail/pooled/shared_model.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
void find_changed_items(CampaignState<Scalar>& state) {
    state.changed_items.clear();
    for (std::uint32_t item = 0; item < state.items.size(); ++item) {
        if (state.items[item].age > state.model_age) {
            state.changed_items.push_back(ItemId{item});
        }
    }
}

template <class Scalar>
void set_model(CampaignState<Scalar>& state, std::optional<PooledModel<Scalar>> model, std::uint64_t age,
               std::uint64_t stops) {
    state.model = std::move(model);
    state.model_pieces.clear();
    if (age < std::exchange(state.model_age, age)) {
        find_changed_items(state);
    }
    std::erase_if(state.changed_items, [&](ItemId item) { return state[item].age <= age; });
    state.model_stops = stops;
    state.history.forget_before(age);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetModel& change) {
    state.patches.clear();
    set_model(state, change.pooled ? std::optional(PooledModel<Scalar>(change.data)) : std::nullopt, change.evidence,
              change.stops);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const AddModelPiece& change) {
    check_range("the place of a model's piece", change.place, 0, state.model_pieces.size());
    state.model_pieces.resize(change.place);
    state.model_pieces.emplace_back(change.bytes.begin(), change.bytes.end());
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const JoinModelPieces& /*change*/) {
    std::vector<std::uint8_t> bytes;
    for (const std::vector<std::uint8_t>& piece : std::exchange(state.model_pieces, {})) {
        bytes.insert(bytes.end(), piece.begin(), piece.end());
    }
    ByteReader reader(bytes);
    std::uint32_t tag = 0;
    SetModel model{};
    reader(tag, model);
    apply_change(state, model);
}

/// Only a replay applies a PatchModel. restore_state() then puts all the patches in at once.
template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const PatchModel& change) {
    if (!state.model) {
        fail("there is no model to patch");
    }
    state.patches.push_back(pooled::restore_patch(change.patch, pooled::SharedModel::of(*state.model).stored()));
    set_model(state, state.model, change.evidence, 0);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetRefitCounters& change) {
    state.counters = change.to;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const InvalidateFits& change) {
    state.invalidated_at = change.age;
    state.model_pieces.clear();
    if (change.erasing) {
        state.history.restart(state.number + 1);
    }
    state.history.note(state.number + 1);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetAges& change) {
    check_range("the number of ages", change.items.size(), state.items.size(), state.items.size());
    check_range("the number of marks", change.evidence.size(), 1, max_count);
    state.history.marks = change.evidence;
    for (std::size_t item = 0; item < state.items.size(); ++item) {
        state.items[item].age = change.items[item];
    }
    find_changed_items(state);
}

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
