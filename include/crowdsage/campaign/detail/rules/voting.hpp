#pragma once

// Whether a vote is taken. What it then does to its item is in settling.hpp.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/inheriting.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <crowdsage/campaign/detail/rules/stalling.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/campaign/results.hpp>
#include <optional>
#include <span>

namespace crowdsage::detail {

/// A vote's time is mostly spent waiting for memory, so the loads are started together.
template <class Scalar>
void prefetch_for_vote(const CampaignState<Scalar>& state, ItemId item, AnnotatorId annotator) {
    prefetch(state.evidence.priors()[item].listed().data());
    prefetch(state.posterior[item].listed().data());
    prefetch(state[item].votes.data());
    prefetch(state[item].leases.data());
    prefetch(state[annotator].leases.data());
    prefetch(&state[annotator].votes);
    prefetch(state.skills.practice(annotator).data());
}

/// Whether the annotator holds the item, or did and has neither answered nor skipped it.
template <class Scalar>
[[nodiscard]] bool was_task(const CampaignState<Scalar>& state, ItemId item, AnnotatorId annotator) {
    return lease_of(state[item], annotator) != nullptr || state[annotator].lapsed.contains(item);
}

/// Marks a vote whose voter could know the label. A first one keeps its points only if the item was their task.
/// `earlier` is the vote that they have on the item, here and below.
template <class Scalar>
void mark_exposure(const CampaignState<Scalar>& state, SetVote& vote, std::span<const Vote> earlier) {
    OwnedContext& context = vote.context;
    const ItemState& item = state[vote.item];
    const bool published = state.options.public_labels && item.standing.settled();
    if (earlier.empty()) {
        const bool leased = lease_of(item, vote.annotator) != nullptr;
        context.exposed = context.exposed || (published && !leased);
        if (context.exposed) {
            const Earns earns = was_task(state, vote.item, vote.annotator) ? Earns::points : Earns::nothing;
            vote.told = {vote.answer, false, vote.group, earns};
        }
    } else if (const Told* told = state.told(vote.item, vote.annotator);
               told != nullptr || published || context.exposed || !item.standing.credited().empty()) {
        vote.told = told != nullptr ? *told : state.vote_store.as_told(vote.item, item, earlier);
        context.exposed = true;
    }
}

/// Why a vote changes nothing, if it does not.
template <class Scalar>
[[nodiscard]] std::optional<VoteStatus> refusal(const CampaignState<Scalar>& state, const SetVote& whole,
                                                std::span<const Vote> earlier) {
    const ItemId id = whole.item;
    const AnnotatorId annotator = whole.annotator;
    if (!state.active(annotator) || state.removed(id)) {
        return state.removed(id) ? VoteStatus::removed : VoteStatus::banned;
    }
    if (earlier.empty()) {
        const bool unasked = state.options.votes_need_task && !was_task(state, id, annotator);
        return unasked ? std::optional(VoteStatus::no_task) : std::nullopt;
    }
    VoteContext seen = whole.context.view();
    seen.exposed = seen.exposed || state.context(id, annotator).exposed;
    if (std::ranges::equal(earlier, whole.answer, {}, &Vote::label) &&
        state.voted_group(id, annotator) == whole.group && state.context(id, annotator) == seen) {
        return VoteStatus::repeated;
    }
    const Told* told = state.told(id, annotator);
    const bool late = state.settled_by_expert(id) || (told != nullptr && told->by_expert);
    return late ? std::optional(VoteStatus::too_late) : std::nullopt;
}

template <class Scalar>
VoteResult cast_vote(Journal<Scalar>& journal, const VoteEntry& given) {
    const CampaignState<Scalar>& state = journal.state();
    const double now = given.time;
    check_vote(given, state.evidence.sizes(), state.taxonomy());
    check_time("now", now);
    prefetch_for_vote(state, given.item, given.annotator);
    SetVote whole = whole_vote(state, given);  // A view may be of the very context that this vote replaces.
    const auto earlier = state.vote(given.item, given.annotator);
    if (const auto status = refusal(state, whole, earlier)) {
        return {*status};
    }
    const ItemState& item = state[given.item];
    const bool first = earlier.empty();
    const bool has_place =
        !first || lease_of(item, given.annotator) != nullptr || item.leases.size() < places_left(state.options, item);
    if (!has_place) {
        const auto expired = std::ranges::find_if(item.leases, [now](const Task& task) { return task.expires <= now; });
        if (expired == item.leases.end()) {
            return {VoteStatus::no_room};
        }
        journal.put(LapseLease{given.item, expired->annotator});
    }
    mark_exposure(state, whole, earlier);
    Settling settling(journal, now);
    settling.vote(whole);
    put_presence(journal, given.annotator, now);
    return {first ? VoteStatus::counted : VoteStatus::replaced, settling.commit()};
}

}  // namespace crowdsage::detail
