#pragma once

// Casting, importing, withdrawing and reading votes. What a vote does to its item is in item_updater.hpp.

#include <algorithm>
#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/item_updater.hpp>
#include <crowdsage/campaign/detail/rules/remapping.hpp>
#include <crowdsage/campaign/detail/rules/stalling.hpp>
#include <crowdsage/core/grouping.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

namespace crowdsage {
namespace detail {

/// Starts all of a vote's loads together, since most of its time is spent waiting for memory.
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

/// Marks a vote whose voter could know the label. A first such vote keeps its points only if the item was their task.
/// `earlier` is the vote that the voter has on the item.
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
            vote.locked = {vote.answer, false, vote.group, earns};
        }
    } else if (const LockedAnswer* locked = state.votes(vote.item).locked(vote.annotator);
               locked != nullptr || published || context.exposed || !item.standing.credited().empty()) {
        vote.locked = locked != nullptr ? *locked : state.votes(vote.item).as_locked(earlier);
        context.exposed = true;
    }
}

/// The status of a vote that changes nothing, or nothing if it counts. `earlier` is the vote that it would replace.
template <class Scalar>
[[nodiscard]] std::optional<VoteStatus> refusal(const CampaignState<Scalar>& state, const SetVote& stored,
                                                std::span<const Vote> earlier) {
    const ItemId id = stored.item;
    const AnnotatorId annotator = stored.annotator;
    if (!state.active(annotator) || state.removed(id)) {
        return state.removed(id) ? VoteStatus::removed : VoteStatus::banned;
    }
    if (earlier.empty()) {
        const bool unasked = state.options.votes_need_task && !was_task(state, id, annotator);
        return unasked ? std::optional(VoteStatus::no_task) : std::nullopt;
    }
    const ItemVotes votes = state.votes(id);
    VoteContext seen = stored.context.view();
    seen.exposed = seen.exposed || votes.context(annotator).exposed;
    if (std::ranges::equal(earlier, stored.answer, {}, &Vote::label) && votes.group(annotator) == stored.group &&
        votes.context(annotator) == seen) {
        return VoteStatus::repeated;
    }
    const LockedAnswer* locked = votes.locked(annotator);
    const bool late = state.settled_by_expert(id) || (locked != nullptr && locked->by_expert);
    return late ? std::optional(VoteStatus::too_late) : std::nullopt;
}

template <class Scalar>
VoteResult cast_vote(Journal<Scalar>& journal, const VoteEntry& given) {
    const CampaignState<Scalar>& state = journal.state();
    const double now = given.time;
    check_vote(given, state.evidence.sizes(), state.taxonomy());
    check_time("now", now);
    prefetch_for_vote(state, given.item, given.annotator);
    SetVote stored = stored_vote(state, given);  // A view may be of the very context that this vote replaces.
    const auto earlier = state.votes(given.item).of(given.annotator);
    if (const auto status = refusal(state, stored, earlier)) {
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
    mark_exposure(state, stored, earlier);
    ItemUpdater updater(journal, now);
    updater.vote(stored);
    put_presence(journal, given.annotator, now);
    return {first ? VoteStatus::counted : VoteStatus::replaced, updater.commit()};
}

/// Puts a vote that its annotator does not have yet, whatever room its item has, and adds the item to those that are
/// to be rescored. Votes must come in rising order of item.
template <class Scalar>
void put_late_vote(ItemUpdater<Scalar>& updater, const SetVote& stored, std::vector<ItemId>& touched) {
    if (touched.empty() || touched.back() != stored.item) {
        touched.push_back(stored.item);
        updater.suspend(stored.item);
    }
    updater.journal().put(stored);
}

/// Takes in one vote of an import, and returns whether it now stands.
template <class Scalar>
bool import_vote(ItemUpdater<Scalar>& updater, const VoteEntry& given, std::vector<ItemId>& touched) {
    const CampaignState<Scalar>& state = updater.state();
    const AccountStatus status = state[given.annotator].status;
    if (status == AccountStatus::erased || !state.votes(given.item).of(given.annotator).empty()) {
        return false;
    }
    SetVote stored = stored_vote(state, given);
    if (stored.context.exposed) {
        stored.locked = {stored.answer, false, stored.group, Earns::nothing};
    }
    if (status == AccountStatus::active) {
        put_late_vote(updater, stored, touched);
    } else if (!state.set_aside.at(given.annotator).votes.contains(given.item)) {
        updater.journal().put(SetVoteAside{stored});
    }
    return status == AccountStatus::active;
}

/// Starts loading what the coming votes of an import need, one link at a time, since they are read out of order.
template <class Scalar>
void prefetch_voters(const CampaignState<Scalar>& state, std::span<const VoteEntry> votes,
                     std::span<const std::uint32_t> coming) {
    const auto vote = [&](std::size_t ahead) -> const VoteEntry& {
        return votes[coming[std::min(ahead, coming.size() - 1)]];
    };
    const auto voter = [&](std::size_t ahead) -> const AnnotatorState& {
        return state.annotators[index(vote(ahead).annotator)];
    };
    prefetch(&vote(8));
    prefetch(&voter(6).seen);
    prefetch(&voter(6).status);
    prefetch(&voter(6).votes);
    voter(4).seen.prefetch_last_block();
    voter(2).seen.prefetch_last_keys();
}

}  // namespace detail

template <std::floating_point Scalar>
VoteResult Campaign<Scalar>::vote(ItemId item, AnnotatorId annotator, std::span<const ClassId> labels, double now,
                                  const VoteContext& context) {
    return detail::cast_vote(*journal_, {item, annotator, {}, now, context, labels});
}

template <std::floating_point Scalar>
VoteResult Campaign<Scalar>::vote(ItemId item, AnnotatorId annotator, Taxon answer, double now,
                                  const VoteContext& context) {
    detail::check_names_taxon(answer);
    return detail::cast_vote(*journal_, {item, annotator, answer, now, context});
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::withdraw_vote(ItemId item, AnnotatorId annotator, double now) {
    detail::check_id("annotator", annotator, sizes().annotators);
    detail::check_time("now", now);
    detail::ItemUpdater updater(*journal_, now);
    if (!state().votes(item).of(annotator).empty()) {
        updater.take_vote(item, annotator);
        updater.rescore({&item, 1}, detail::Hysteresis::off);
    } else if (state().set_aside.contains(annotator) && state().set_aside.at(annotator).votes.contains(item)) {
        journal_->put(detail::RemoveVote{item, annotator});
    }
    return updater.commit();
}

template <std::floating_point Scalar>
ImportResult Campaign<Scalar>::import_votes(std::span<const VoteEntry> votes, double now, std::size_t threads) {
    const Parallel parallel(threads);
    detail::check_time("now", now);
    detail::check_count("votes", state().all_votes + votes.size());
    detail::check_each(votes, [this](const VoteEntry& entry) {
        detail::check_vote(entry, sizes(), taxonomy());
        detail::check_time("time", entry.time);
    });
    auto by_item = detail::group_by<std::uint32_t>(
        sizes().items, votes.size(), parallel,
        [&](std::size_t i, const auto& emit) { emit(index(votes[i].item), static_cast<std::uint32_t>(i)); });
    const auto by_voter_latest_first = [&](std::uint32_t a, std::uint32_t b) {
        return std::tie(votes[a].annotator, votes[b].time, b) < std::tie(votes[b].annotator, votes[a].time, a);
    };
    detail::ItemUpdater updater(*journal_, now);
    std::vector<ItemId> touched;
    std::size_t counted = 0;
    for (std::uint32_t id = 0; id < by_item.groups(); ++id) {
        if (by_item[id].empty() || state().removed(ItemId{id})) {
            continue;
        }
        std::ranges::sort(by_item[id], by_voter_latest_first);
        for (const std::uint32_t& position : by_item[id]) {
            detail::prefetch_voters(state(), votes, {&position, &by_item.values.back() + 1});
            counted += detail::import_vote(updater, votes[position], touched) ? 1 : 0;
        }
    }
    updater.rescore(touched, detail::Hysteresis::on, parallel);
    return {counted, updater.commit()};
}

template <std::floating_point Scalar>
std::vector<CastVote> Campaign<Scalar>::votes_on(ItemId item) const {
    std::vector<CastVote> all;
    for (const detail::SetVote& stored : state().votes(item).stored()) {
        const auto& [choices, shown, exposed] = stored.context;
        CastVote& cast = all.emplace_back(CastVote{stored.annotator, {}, {}, choices, shown, exposed});
        if (stored.answer.size() > 1) {
            cast.hesitation = stored.answer;
        } else {
            cast.answer = stored.group != no_group ? Taxon(stored.group) : Taxon(stored.answer.front());
        }
    }
    return all;
}

template <std::floating_point Scalar>
std::vector<Vote> Campaign<Scalar>::votes(ItemId item) const {
    std::vector<Vote> scratch;
    const auto all = state().votes(item).for_classes(scratch);
    return {all.begin(), all.end()};
}

template <std::floating_point Scalar>
std::vector<GroupVote> Campaign<Scalar>::group_votes(ItemId item) const {
    return state().votes(item).for_groups();
}

template <std::floating_point Scalar>
std::vector<VoteContext> Campaign<Scalar>::contexts(ItemId item) const {
    return state().votes(item).contexts(votes(item));
}

}  // namespace crowdsage
