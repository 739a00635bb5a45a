#pragma once

// The changes to tasks and votes.

#include <crowdsage/campaign/detail/state/campaign_state.hpp>

namespace crowdsage::detail {

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const EndLease& change) {
    auto& of_item = state.edit(change.item).leases;
    AnnotatorState& annotator_state = state.edit(change.annotator);
    const auto lease = place_of(of_item, change.annotator, &Task::annotator);
    if (lease == of_item.end() || lease->annotator != change.annotator) {
        annotator_state.seen.insert(change.item);
        if (annotator_state.lapsed.contains(change.item)) {
            annotator_state.lapsed.erase(change.item);
        }
        return;
    }
    state.expiries.count_ended();
    annotator_state.leases.erase(place_of(annotator_state.leases, change.item, &Task::item));
    of_item.erase(lease);
    if (of_item.empty()) {
        of_item.shrink_to_fit();
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const LapseLease& change) {
    apply_change(state, EndLease{change.item, change.annotator});
    state.edit(change.annotator).lapsed.insert(change.item);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const StartLease& change) {
    const Task& task = change.task;
    apply_change(state, EndLease{task.item, task.annotator});
    auto& of_item = state.edit(task.item).leases;
    auto& of_annotator = state.edit(task.annotator).leases;
    of_item.insert(place_of(of_item, task.annotator, &Task::annotator), task);
    of_annotator.insert(place_of(of_annotator, task.item, &Task::item), task);
    state.expiries.add(task, state.items);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetVote& change) {
    const VoteContext seen = change.context.view();
    if (change.group != no_group) {
        state.evidence.add_vote(change.item, change.annotator, change.group, seen);
    } else {
        state.evidence.add_vote(change.item, change.annotator, change.answer, seen);
    }
    apply_change(state, EndLease{change.item, change.annotator});
    state.waiting.erase(change.item);
    ItemState& item = state.edit_evidence(change.item, change.annotator, change.answer, change.group,
                                          change.context.choices, seen.shown, seen.exposed);
    if (state.vote_store.put(item, change, seen)) {
        ++state.edit(change.annotator).votes;
        ++state.all_votes;
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const RemoveVote& change) {
    if (const auto held = state.held.find(change.annotator); held != state.held.end()) {
        held->second.votes.erase(change.item);
        return;
    }
    if (state.vote(change.item, change.annotator).empty()) {
        fail("annotator ", change.annotator, " has no vote on item ", change.item);
    }
    ItemState& item = state.edit_evidence(change.item, change.annotator);
    state.evidence.remove_vote(Unchecked{}, change.item, change.annotator, item.voters > 1);
    state.vote_store.erase(change.item, item, change.annotator);
    --state.edit(change.annotator).votes;
    --state.all_votes;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const HoldVote& change) {
    const SetVote& vote = change.vote;
    check_id("item", vote.item, state.items.size());
    state.held.at(vote.annotator).votes[vote.item] = vote;
}

}  // namespace crowdsage::detail
