#pragma once

// Taking in many votes at once, whatever room their items have.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/inheriting.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/vote_entry.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

namespace crowdsage::detail {

/// Puts a vote that its annotator does not have yet, and notes its item for Settling::rescore(). Votes come in rising
/// order of item.
template <class Scalar>
void put_late_vote(Settling<Scalar>& settling, const SetVote& whole, std::vector<ItemId>& touched) {
    if (touched.empty() || touched.back() != whole.item) {
        touched.push_back(whole.item);
        settling.suspend(whole.item);
    }
    settling.journal().put(whole);
}

/// Returns whether the vote now stands.
template <class Scalar>
bool import_vote(Settling<Scalar>& settling, const VoteEntry& given, std::vector<ItemId>& touched) {
    const CampaignState<Scalar>& state = settling.state();
    const AccountStatus status = state[given.annotator].status;
    if (status == AccountStatus::erased || !state.vote(given.item, given.annotator).empty()) {
        return false;
    }
    SetVote whole = whole_vote(state, given);
    if (whole.context.exposed) {
        whole.told = {whole.answer, false, whole.group, Earns::nothing};
    }
    if (status == AccountStatus::active) {
        put_late_vote(settling, whole, touched);
    } else if (!state.held.at(given.annotator).votes.contains(given.item)) {
        settling.journal().put(HoldVote{whole});
    }
    return status == AccountStatus::active;
}

/// The list and its voters are read out of order, so what the coming votes need is asked for one link at a time.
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

template <class Scalar>
ImportResult import_votes(Journal<Scalar>& journal, std::span<const VoteEntry> votes, double now,
                          const Parallel& parallel) {
    const CampaignState<Scalar>& state = journal.state();
    check_time("now", now);
    check_count("votes", state.all_votes + votes.size());
    check_each(votes, [&](const VoteEntry& vote) {
        check_vote(vote, state.evidence.sizes(), state.taxonomy());
        check_time("time", vote.time);
    });
    auto by_item = group_by<std::uint32_t>(
        state.items.size(), votes.size(), parallel,
        [&](std::size_t i, const auto& emit) { emit(index(votes[i].item), static_cast<std::uint32_t>(i)); });
    Settling settling(journal, now);
    std::vector<ItemId> touched;
    std::size_t counted = 0;
    for (std::uint32_t item = 0; item < state.items.size(); ++item) {
        if (by_item[item].empty() || state.removed(ItemId{item})) {
            continue;
        }
        std::ranges::sort(
            by_item[item], [&](std::uint32_t a, std::uint32_t b) {  // Each annotator's latest comes first.
                return std::tie(votes[a].annotator, votes[b].time, b) < std::tie(votes[b].annotator, votes[a].time, a);
            });
        for (const std::uint32_t& position : by_item[item]) {
            prefetch_voters(state, votes, {&position, &by_item.values.back() + 1});
            counted += import_vote(settling, votes[position], touched) ? 1 : 0;
        }
    }
    settling.rescore(touched, Memory::kept, parallel);
    return {counted, settling.commit()};
}

}  // namespace crowdsage::detail
