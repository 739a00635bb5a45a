#pragma once

// The votes that stand on each item, with their times, their contexts and what their voters were told.

#include <algorithm>
#include <crowdsage/campaign/detail/state/item_state.hpp>
#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

[[nodiscard]] inline std::vector<ClassId> labels_of(std::span<const Vote> vote) {
    std::vector<ClassId> labels(vote.size());
    std::ranges::transform(vote, labels.begin(), &Vote::label);
    return labels;
}

/// An item's first voters are in its ItemState, and only the late ones of a crowded item are here.
/// Each call takes an item's id and its state.
class VoteStore {
public:
    /// The entries of the annotator's vote on the item, if there is one.
    [[nodiscard]] std::span<const Vote> vote(ItemId id, const ItemState& item, AnnotatorId annotator) const {
        const auto late = item.voters > few_voters ? late_.find({id, annotator}) : late_.end();
        return late != late_.end() ? std::span(late->second) : vote_of(item.votes, annotator);
    }

    /// The item's votes for classes in VoteTable's order. They may be gathered in `scratch`.
    [[nodiscard]] std::span<const Vote> votes(ItemId id, const ItemState& item, std::vector<Vote>& scratch) const {
        const std::span<const Vote> all = entries_of(id, item, scratch);
        if (!item.any_group) {
            return all;
        }
        scratch = std::vector(all.begin(), all.end());
        std::erase_if(scratch, [](const Vote& vote) { return vote.label == no_class; });
        return scratch;
    }

    /// Those for groups, by annotator.
    [[nodiscard]] std::vector<GroupVote> group_votes(ItemId id, const ItemState& item) const {
        std::vector<GroupVote> found;
        auto next = item.any_group ? groups_.lower_bound({id, {}}) : groups_.end();
        for (; next != groups_.end() && next->first.first == id; ++next) {
            const VoteContext seen = context(id, item, next->first.second);
            found.push_back({next->first.second, next->second, seen.shown, seen.exposed});
        }
        return found;
    }

    /// The group that the annotator's vote on the item names, or no_group.
    [[nodiscard]] GroupId group(ItemId id, const ItemState& item, AnnotatorId annotator) const {
        const auto found = item.any_group ? groups_.find({id, annotator}) : groups_.end();
        return found != groups_.end() ? found->second : no_group;
    }

    /// Calls visit(entries, time) with each annotator's vote on the item, and the time of the one that is scored.
    template <class Visit>
    void for_each(ItemId id, const ItemState& item, const Visit& visit) const {
        std::vector<std::uint32_t> order;
        order.reserve(item.voters);
        for (std::uint32_t place = item.last_cast; place != ItemState::never_cast; place = casts_[place].previous) {
            order.push_back(place);
        }
        std::ranges::sort(order, {}, [this](std::uint32_t place) { return std::pair(casts_[place].voter, ~place); });
        auto latest = order.begin();
        std::vector<Vote> scratch;
        for (auto left = entries_of(id, item, scratch); !left.empty();) {
            const auto entries = vote_of(left, left.front().annotator);
            while (casts_[*latest].voter != entries.front().annotator) {
                ++latest;
            }
            visit(entries, casts_[*latest].time);
            left = left.subspan(entries.size());
        }
    }

    /// One of the item's votes, from what for_each() gives, with all that it takes to put it again.
    [[nodiscard]] SetVote whole(ItemId id, const ItemState& item, std::span<const Vote> entries, double time) const {
        const AnnotatorId voter = entries.front().annotator;
        const Told* heard = told(id, item, voter);
        return {id,
                voter,
                labels_of(entries),
                time,
                heard != nullptr ? *heard : Told{},
                group(id, item, voter),
                owned(context(id, item, voter))};
    }
    /// All of them, by annotator.
    [[nodiscard]] std::vector<SetVote> whole(ItemId id, const ItemState& item) const {
        std::vector<SetVote> all;
        for_each(id, item,
                 [&](std::span<const Vote> entries, double time) { all.push_back(whole(id, item, entries, time)); });
        return all;
    }

    /// Whether any vote on the item names the taxon, or one under it.
    [[nodiscard]] bool named(ItemId id, const ItemState& item, Taxon taxon, const Taxonomy& taxonomy) const {
        const auto is_under = [&](Taxon vote) { return taxonomy.contains(taxon, vote); };
        return std::ranges::any_of(item.votes, is_under, &Vote::label) || count_votes(late_counts_, id, is_under) > 0 ||
               count_votes(group_counts_, id, is_under) > 0;
    }

    /// Calls visit(voter) for those votes, until it returns false. A hesitant voter may come several times.
    template <class Visit>
    void for_backers(ItemId id, const ItemState& item, Taxon taxon, const Taxonomy& taxonomy,
                     const Visit& visit) const {
        const auto goes_on = [&](const Vote& vote) {
            const Taxon answer = vote.label != no_class ? Taxon(vote.label) : Taxon(group(id, item, vote.annotator));
            return !taxonomy.contains(taxon, answer) || visit(vote.annotator);
        };
        bool going = std::ranges::all_of(item.votes, goes_on);
        auto late = item.voters > few_voters ? late_.lower_bound({id, {}}) : late_.end();
        for (; going && late != late_.end() && late->first.first == id; ++late) {
            going = std::ranges::all_of(late->second, goes_on);
        }
    }

    /// How many of the item's voters named a group above the taxon, which neither confirms nor rejects it.
    [[nodiscard]] std::size_t abstainers(ItemId id, Taxon taxon, const Taxonomy& taxonomy) const {
        return count_votes(group_counts_, id,
                           [&](Taxon vote) { return vote != taxon && taxonomy.contains(vote, taxon); });
    }

    /// Null unless the annotator has changed their vote, or the item has lost its label, since they had feedback.
    [[nodiscard]] const Told* told(ItemId id, const ItemState& item, AnnotatorId annotator) const {
        const auto found = item.any_told ? told_.find({id, annotator}) : told_.end();
        return found != told_.end() ? &found->second : nullptr;
    }

    /// The context of the annotator's vote on the item; empty if it has none.
    [[nodiscard]] VoteContext context(ItemId id, const ItemState& item, AnnotatorId annotator) const {
        const auto found = item.any_context ? contexts_.find({id, annotator}) : contexts_.end();
        return found != contexts_.end() ? found->second.view() : VoteContext{};
    }

    /// A context for each of `entries`, which are what votes() gives, or none at all if no vote has one.
    [[nodiscard]] std::vector<VoteContext> contexts(ItemId id, const ItemState& item,
                                                    std::span<const Vote> entries) const {
        std::vector<VoteContext> found;
        auto next = item.any_context ? contexts_.lower_bound({id, {}}) : contexts_.end();
        for (; next != contexts_.end() && next->first.first == id; ++next) {
            if (const auto own = vote_of(entries, next->first.second); !own.empty()) {
                found.resize(entries.size());
                std::fill_n(found.begin() + (own.data() - entries.data()), own.size(), next->second.view());
            }
        }
        return found;
    }

    /// Replaces the annotator's vote, and its context with it. Returns whether it is their first.
    bool put(ItemState& item, const SetVote& change, const VoteContext& seen) {
        const bool late = item.voters >= few_voters && vote_of(item.votes, change.annotator).empty();
        const bool first = late ? put_late(change) : put_vote(item.votes, change);
        item.voters += first ? 1 : 0;
        if (first || change.told.answer.empty()) {
            casts_.push_back({change.time, change.annotator, item.last_cast});
            item.last_cast = static_cast<std::uint32_t>(casts_.size() - 1);
        }
        if (!change.told.answer.empty()) {
            told_[{change.item, change.annotator}] = change.told;
            item.any_told = true;
            item.any_group = item.any_group || change.told.group != no_group;
        }
        forget_group(change.item, item, change.annotator);
        if (change.group != no_group) {
            ++group_counts_[{change.item, change.group}];
            groups_[{change.item, change.annotator}] = change.group;
            item.any_group = true;
        }
        if (!seen.empty()) {
            contexts_[{change.item, change.annotator}] = owned(seen);
            item.any_context = true;
        } else if (!first && item.any_context) {
            contexts_.erase({change.item, change.annotator});
        }
        return first;
    }

    /// Removes the annotator's vote, which is there, and all that goes with it.
    void erase(ItemId id, ItemState& item, AnnotatorId annotator) {
        forget_group(id, item, annotator);
        told_.erase({id, annotator});
        contexts_.erase({id, annotator});
        if (std::erase_if(item.votes, [annotator](const Vote& vote) { return vote.annotator == annotator; }) == 0) {
            take_late(late_.find({id, annotator}));
        } else if (item.voters > few_voters) {
            const std::vector<Vote> entries = take_late(late_.lower_bound({id, {}}));
            item.votes.insert(place_of(item.votes, entries.front().annotator, &Vote::annotator), entries.begin(),
                              entries.end());
        }
        --item.voters;
    }

    /// A vote as it is kept once its voter has had feedback.
    [[nodiscard]] Told as_told(ItemId id, const ItemState& item, std::span<const Vote> entries) const {
        return {labels_of(entries), false, group(id, item, entries.front().annotator)};
    }

    /// The item's voters have heard a label that it is about to lose.
    void remember_feedback(ItemId id, ItemState& item, bool by_expert) {
        for_each(id, item, [&](std::span<const Vote> entries, double /*time*/) {
            Told& entry = told_.try_emplace({id, entries.front().annotator}, as_told(id, item, entries)).first->second;
            entry.by_expert = entry.by_expert || by_expert;
            item.any_told = true;
        });
    }

private:
    /// An item's are linked, newest first, so that a vote only appends to one array.
    struct Cast {
        double time;
        AnnotatorId voter;
        std::uint32_t previous;
    };

    /// The entries of all the item's votes. Those of a crowded item are gathered in `scratch`.
    [[nodiscard]] std::span<const Vote> entries_of(ItemId id, const ItemState& item, std::vector<Vote>& scratch) const {
        if (item.voters <= few_voters) {
            return item.votes;
        }
        scratch = item.votes;
        for (auto late = late_.lower_bound({id, {}}); late != late_.end() && late->first.first == id; ++late) {
            scratch.insert(scratch.end(), late->second.begin(), late->second.end());
        }
        std::ranges::inplace_merge(scratch, scratch.begin() + std::ssize(item.votes), {}, &Vote::annotator);
        return scratch;
    }

    /// The sum of an item's counts whose class or group passes a test.
    template <class Id, class Test>
    [[nodiscard]] static std::size_t count_votes(const std::map<std::pair<ItemId, Id>, std::size_t>& counts, ItemId id,
                                                 const Test& test) {
        std::size_t sum = 0;
        for (auto next = counts.lower_bound({id, {}}); next != counts.end() && next->first.first == id; ++next) {
            sum += test(next->first.second) ? next->second : 0;
        }
        return sum;
    }

    void forget_group(ItemId id, const ItemState& item, AnnotatorId annotator) {
        if (const GroupId earlier = group(id, item, annotator); earlier != no_group) {
            --group_counts_[{id, earlier}];
            groups_.erase({id, annotator});
        }
    }

    std::vector<Vote> take_late(std::map<std::pair<ItemId, AnnotatorId>, std::vector<Vote>>::iterator late) {
        for (const Vote& entry : late->second) {
            --late_counts_[{late->first.first, entry.label}];
        }
        return std::move(late_.extract(late).mapped());
    }

    bool put_late(const SetVote& change) {
        std::vector<Vote>& entries = late_[{change.item, change.annotator}];
        for (const Vote& old : entries) {
            --late_counts_[{change.item, old.label}];
        }
        for (const ClassId label : change.answer) {
            ++late_counts_[{change.item, label}];
        }
        return put_vote(entries, change);
    }

    std::map<std::pair<ItemId, AnnotatorId>, std::vector<Vote>> late_;  // The other votes of crowded items.
    std::map<std::pair<ItemId, ClassId>, std::size_t> late_counts_;     // How many of those name each class.
    std::map<std::pair<ItemId, AnnotatorId>, Told> told_;
    std::map<std::pair<ItemId, AnnotatorId>, OwnedContext> contexts_;  // Only of the votes that have one.
    std::map<std::pair<ItemId, AnnotatorId>, GroupId> groups_;         // Only of the votes that name one.
    std::map<std::pair<ItemId, GroupId>, std::size_t> group_counts_;   // How many of those name each.
    std::vector<Cast> casts_;
};

}  // namespace crowdsage::detail
