#pragma once

// What a campaign keeps of each item.

#include <algorithm>
#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// An item with more voters than this is crowded, and no vote on it may take time in proportion to their number.
inline constexpr std::size_t few_voters = 64;

struct ItemState {
    static constexpr std::uint32_t never_cast = 0xffffffff;

    std::vector<Vote> votes;   // Of its first few_voters voters, in VoteTable's order. One for a group has no_class.
    std::vector<Task> leases;  // By annotator.
    std::uint64_t age = 0;     // The number of the commit that last touched its evidence.
    ItemStanding standing;
    std::uint32_t voters = 0;
    std::uint32_t earlier_voters = 0;      // As in SetEarlierVoters. They do not count towards max_votes.
    std::uint32_t last_cast = never_cast;  // Where VoteStore has the time of its latest vote.
    bool any_told = false;                 // VoteStore has a Told for one of its voters.
    bool any_context = false;              // VoteStore has, or once had, a context for one of its votes.
    bool any_group = false;                // The same for a vote that names a group.
    std::uint8_t priority = 0;
    bool moved = false;  // The index has yet to hear of a change.
};

/// The first of the entries, sorted by `member`, that is not below `id`.
template <class Entries, class Id, class Entry>
auto place_of(Entries& entries, Id id, Id Entry::*member) {
    return std::partition_point(entries.begin(), entries.end(), [&](const Entry& entry) { return entry.*member < id; });
}

/// The entries of one annotator's vote; if there is none, the empty range where it would go.
[[nodiscard]] inline std::span<const Vote> vote_of(std::span<const Vote> votes, AnnotatorId annotator) {
    const auto first = place_of(votes, annotator, &Vote::annotator);
    return {first, std::find_if(first, votes.end(), [&](const Vote& vote) { return vote.annotator != annotator; })};
}

/// Replaces the annotator's vote. Returns whether it is their first.
inline bool put_vote(std::vector<Vote>& votes, const SetVote& change) {
    const auto old = vote_of(votes, change.annotator);
    const auto first = votes.begin() + (old.data() - votes.data());
    auto next = votes.insert(votes.erase(first, first + std::ssize(old)), change.answer.size(), Vote{});
    for (const ClassId label : change.answer) {
        *next++ = {change.annotator, label, 1 / static_cast<float>(change.answer.size())};
    }
    return old.empty();
}

/// The annotator's lease among an item's, or null.
[[nodiscard]] inline const Task* lease_of(const ItemState& item, AnnotatorId annotator) {
    const auto lease = place_of(item.leases, annotator, &Task::annotator);
    return lease != item.leases.end() && lease->annotator == annotator ? &*lease : nullptr;
}

}  // namespace crowdsage::detail
