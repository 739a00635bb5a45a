#pragma once

// What a campaign keeps of each item, and how it finds the leases that have run out.

#include <algorithm>
#include <array>
#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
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
    std::uint32_t earlier_voters = 0;      // Voters from before resume(), who do not count towards max_votes.
    std::uint32_t last_cast = never_cast;  // Where VoteStore has the time of its latest vote.
    bool any_locked = false;               // VoteStore has a LockedAnswer for one of its voters.
    bool any_context = false;              // VoteStore has, or once had, a context for one of its votes.
    bool any_group = false;                // VoteStore has, or once had, a vote for a group on the item.
    std::uint8_t priority = 0;
    bool unindexed = false;  // The ItemIndex has yet to take in a change to the item.
};

/// Adds an item to the counts, or with a `step` of -1 takes it out.
inline void count_item(ItemCounts& counts, const ItemStanding& standing, int step = 1) {
    static constexpr std::array by_status{&ItemCounts::open,  &ItemCounts::validated,       &ItemCounts::needs_expert,
                                          &ItemCounts::known, &ItemCounts::validated_group, &ItemCounts::removed};
    counts.*by_status[static_cast<std::size_t>(standing.status)] += static_cast<std::size_t>(step);
    counts.under_audit += standing.audit == VoteAudit::running ? static_cast<std::size_t>(step) : 0;
}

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

/// The leases in order of expiry. A lease that ends early stays in the heap until it comes up or is swept out, so a
/// vote does not have to look for it.
class Expiries {
public:
    /// Adds a lease that its ItemState has already.
    void add(const Task& task, std::span<const ItemState> items) {
        sweep(items);
        heap_.emplace_back(task.expires, task.item, task.annotator);
        std::push_heap(heap_.begin(), heap_.end(), std::greater());
        ++leases_;
    }

    void count_ended() noexcept { --leases_; }
    /// The number of leases.
    [[nodiscard]] std::size_t size() const noexcept { return leases_; }

    /// Removes the leases that expire by `now` and returns them in order. The caller ends them.
    [[nodiscard]] std::vector<Task> take_expired(double now, std::span<const ItemState> items) {
        sweep(items);
        std::vector<Task> expired;
        for (; !heap_.empty() && std::get<double>(heap_.front()) <= now; heap_.pop_back()) {
            std::pop_heap(heap_.begin(), heap_.end(), std::greater());
            if (const Task* lease = find(heap_.back(), items);
                lease != nullptr && (expired.empty() || expired.back() != *lease)) {
                expired.push_back(*lease);
            }
        }
        return expired;
    }

private:
    using Entry = std::tuple<double, ItemId, AnnotatorId>;

    /// The lease of an entry, or null if it has ended. A lease has two entries if its annotator had the item before,
    /// with the same time of expiry.
    [[nodiscard]] static const Task* find(const Entry& entry, std::span<const ItemState> items) {
        const Task* lease = lease_of(items[index(std::get<ItemId>(entry))], std::get<AnnotatorId>(entry));
        return lease != nullptr && lease->expires == std::get<double>(entry) ? lease : nullptr;
    }

    void sweep(std::span<const ItemState> items) {
        constexpr std::size_t small_heap = 16;  // Not worth sweeping.
        if (heap_.size() > 2 * leases_ + small_heap) {
            std::erase_if(heap_, [items](const Entry& entry) { return find(entry, items) == nullptr; });
            std::make_heap(heap_.begin(), heap_.end(), std::greater());
        }
    }

    std::vector<Entry> heap_;
    std::size_t leases_ = 0;
};

}  // namespace crowdsage::detail
