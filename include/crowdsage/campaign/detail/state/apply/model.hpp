#pragma once

// The changes to the model, and to the record of what it has seen.

#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
void find_fresh_items(CampaignState<Scalar>& state) {
    state.fresh.clear();
    for (std::uint32_t item = 0; item < state.items.size(); ++item) {
        if (state.items[item].age > state.model_age) {
            state.fresh.push_back(ItemId{item});
        }
    }
}

template <class Scalar>
void set_model(CampaignState<Scalar>& state, std::optional<PooledModel<Scalar>> model, std::uint64_t age,
               std::uint64_t stops) {
    state.model = std::move(model);
    state.model_pieces.clear();
    if (age < std::exchange(state.model_age, age)) {
        find_fresh_items(state);
    }
    std::erase_if(state.fresh, [&](ItemId item) { return state[item].age <= age; });
    state.model_stops = stops;
    state.lineage.forget_before(age);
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
    SetModel whole{};
    reader(tag);
    SetModel::fields(whole, reader);
    apply_change(state, whole);
}

/// Only a replay comes here, and restore_state() puts the patches in.
template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const PatchModel& change) {
    if (!state.model) {
        fail("there is no model to patch");
    }
    state.patches.push_back(state.model->restore_patch(Unchecked{}, change.patch));
    set_model(state, state.model, change.evidence, 0);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetUpkeep& change) {
    state.upkeep = change.to;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const Revise& change) {
    state.revised = change.age;
    state.model_pieces.clear();
    if (change.erasing) {
        state.lineage.restart(state.number + 1);
    }
    state.lineage.note(state.number + 1);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetAges& change) {
    check_range("the number of ages", change.items.size(), state.items.size(), state.items.size());
    check_range("the number of marks", change.evidence.size(), 1, max_count);
    state.lineage.marks = change.evidence;
    for (std::size_t item = 0; item < state.items.size(); ++item) {
        state.items[item].age = change.items[item];
    }
    find_fresh_items(state);
}

}  // namespace crowdsage::detail
