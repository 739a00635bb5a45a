#pragma once

// The votes that stand on each item, with their times, their contexts and their locked answers.

#include <algorithm>
#include <crowdsage/campaign/detail/state/item_state.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// All that ItemState does not hold of the votes. An ItemState has the entries of the item's first few_voters voters.
struct VoteTables {
    using Key = std::pair<ItemId, AnnotatorId>;
    /// When a vote was cast. An item's casts are linked, newest first, so that a vote only appends to one array.
    struct Cast {
        double time;
        AnnotatorId voter;
        std::uint32_t previous;
    };

    std::map<Key, std::vector<Vote>> late;                          // The further votes of crowded items.
    std::map<std::pair<ItemId, ClassId>, std::size_t> late_counts;  // How many of those name each class.
    std::map<Key, LockedAnswer> locked;
    std::map<Key, OwnedContext> contexts;                            // Only of the votes that have one.
    std::map<Key, GroupId> groups;                                   // Only of the votes that name one.
    std::map<std::pair<ItemId, GroupId>, std::size_t> group_counts;  // How many of those name each group.
    std::vector<Cast> casts;
};

/// A view of one item's votes. A vote's entries are one Vote for each class that it names, or no_class for a group.
class ItemVotes {
public:
    ItemVotes(const VoteTables& tables, ItemId id, const ItemState& item) : tables_(tables), id_(id), item_(item) {}

    /// The entries of the annotator's vote, if there is one.
    [[nodiscard]] std::span<const Vote> of(AnnotatorId annotator) const {
        const std::vector<Vote>* late = find(is_crowded(), tables_.late, annotator);
        return late != nullptr ? std::span(*late) : vote_of(item_.votes, annotator);
    }
    /// The group that the annotator's vote names, or no_group.
    [[nodiscard]] GroupId group(AnnotatorId annotator) const {
        const GroupId* found = find(item_.any_group, tables_.groups, annotator);
        return found != nullptr ? *found : no_group;
    }
    /// The context of the annotator's vote; empty if it has none.
    [[nodiscard]] VoteContext context(AnnotatorId annotator) const {
        const OwnedContext* found = find(item_.any_context, tables_.contexts, annotator);
        return found != nullptr ? found->view() : VoteContext{};
    }
    /// Null unless the annotator could know the label, or their vote or the label has changed since their feedback.
    [[nodiscard]] const LockedAnswer* locked(AnnotatorId annotator) const {
        return find(item_.any_locked, tables_.locked, annotator);
    }

    /// The votes for classes, in VoteTable's order. They may be gathered in `scratch`.
    [[nodiscard]] std::span<const Vote> for_classes(std::vector<Vote>& scratch) const {
        const std::span<const Vote> all = all_entries(scratch);
        if (!item_.any_group) {
            return all;
        }
        scratch = std::vector(all.begin(), all.end());
        std::erase_if(scratch, [](const Vote& vote) { return vote.label == no_class; });
        return scratch;
    }

    /// The votes for groups, by annotator.
    [[nodiscard]] std::vector<GroupVote> for_groups() const {
        std::vector<GroupVote> found;
        visit_rows(item_.any_group, tables_.groups, [&](AnnotatorId voter, GroupId named) {
            const VoteContext seen = context(voter);
            found.push_back({voter, named, seen.shown, seen.exposed});
            return true;
        });
        return found;
    }

    /// A context for each of `entries`, which are what for_classes() gives, or none at all if no vote has one.
    [[nodiscard]] std::vector<VoteContext> contexts(std::span<const Vote> entries) const {
        std::vector<VoteContext> found;
        visit_rows(item_.any_context, tables_.contexts, [&](AnnotatorId voter, const OwnedContext& seen) {
            if (const auto own = vote_of(entries, voter); !own.empty()) {
                found.resize(entries.size());
                std::fill_n(found.begin() + (own.data() - entries.data()), own.size(), seen.view());
            }
            return true;
        });
        return found;
    }

    /// Calls visit(entries, time) for each vote, by annotator. The time is that of the answer which earns points.
    template <class Visit>
    void for_each(const Visit& visit) const {
        const auto& casts = tables_.casts;
        std::vector<std::uint32_t> order;
        order.reserve(item_.voters);
        for (std::uint32_t place = item_.last_cast; place != ItemState::never_cast; place = casts[place].previous) {
            order.push_back(place);
        }
        std::ranges::sort(order, {}, [&](std::uint32_t place) { return std::pair(casts[place].voter, ~place); });
        auto latest = order.begin();
        std::vector<Vote> scratch;
        for (auto left = all_entries(scratch); !left.empty();) {
            const auto entries = vote_of(left, left.front().annotator);
            while (casts[*latest].voter != entries.front().annotator) {
                ++latest;
            }
            visit(entries, casts[*latest].time);
            left = left.subspan(entries.size());
        }
    }

    /// The LockedAnswer that a vote becomes when its voter has had feedback.
    [[nodiscard]] LockedAnswer as_locked(std::span<const Vote> entries) const {
        return {labels_of(entries), false, group(entries.front().annotator)};
    }
    /// The change that would put a vote again, from what for_each() gives.
    [[nodiscard]] SetVote stored(std::span<const Vote> entries, double time) const {
        const AnnotatorId voter = entries.front().annotator;
        const LockedAnswer* earlier = locked(voter);
        return {id_,
                voter,
                labels_of(entries),
                time,
                earlier != nullptr ? *earlier : LockedAnswer{},
                group(voter),
                owned(context(voter))};
    }
    /// The changes that would put all the votes again, by annotator.
    [[nodiscard]] std::vector<SetVote> stored() const {
        std::vector<SetVote> all;
        for_each([&](std::span<const Vote> entries, double time) { all.push_back(stored(entries, time)); });
        return all;
    }

    /// Whether any vote names the taxon, or one under it.
    [[nodiscard]] bool any_for(Taxon taxon, const Taxonomy& taxonomy) const {
        const auto is_under = [&](Taxon vote) { return taxonomy.contains(taxon, vote); };
        return std::ranges::any_of(item_.votes, is_under, &Vote::label) ||
               count(is_crowded(), tables_.late_counts, is_under) > 0 ||
               count(item_.any_group, tables_.group_counts, is_under) > 0;
    }

    /// Calls visit(voter) for each entry that names the taxon or one under it, until that returns false.
    template <class Visit>
    void for_backers(Taxon taxon, const Taxonomy& taxonomy, const Visit& visit) const {
        const auto goes_on = [&](const Vote& vote) {
            const Taxon answer = vote.label != no_class ? Taxon(vote.label) : Taxon(group(vote.annotator));
            return !taxonomy.contains(taxon, answer) || visit(vote.annotator);
        };
        if (std::ranges::all_of(item_.votes, goes_on)) {
            visit_rows(is_crowded(), tables_.late, [&](AnnotatorId /*voter*/, const std::vector<Vote>& entries) {
                return std::ranges::all_of(entries, goes_on);
            });
        }
    }

    /// How many voters named a group above the taxon, which neither confirms nor rejects it.
    [[nodiscard]] std::size_t abstainers(Taxon taxon, const Taxonomy& taxonomy) const {
        return count(item_.any_group, tables_.group_counts,
                     [&](Taxon vote) { return vote != taxon && taxonomy.contains(vote, taxon); });
    }

private:
    [[nodiscard]] bool is_crowded() const noexcept { return item_.voters > few_voters; }

    [[nodiscard]] static std::vector<ClassId> labels_of(std::span<const Vote> entries) {
        std::vector<ClassId> labels(entries.size());
        std::ranges::transform(entries, labels.begin(), &Vote::label);
        return labels;
    }

    /// The annotator's value in a table, or null. Here and below, `any` is false if the table has no row of this item,
    /// which saves the search.
    template <class Value>
    [[nodiscard]] const Value* find(bool any, const std::map<VoteTables::Key, Value>& table,
                                    AnnotatorId annotator) const {
        const auto found = any ? table.find({id_, annotator}) : table.end();
        return found != table.end() ? &found->second : nullptr;
    }

    /// Calls visit(id, value) for each of the item's rows in a table, until that returns false.
    void visit_rows(bool any, const auto& table, const auto& visit) const {
        auto row = any ? table.lower_bound({id_, {}}) : table.end();
        while (row != table.end() && row->first.first == id_ && visit(row->first.second, row->second)) {
            ++row;
        }
    }

    /// The sum of the item's counts whose class or group passes a test.
    [[nodiscard]] std::size_t count(bool any, const auto& counts, const auto& test) const {
        std::size_t sum = 0;
        visit_rows(any, counts, [&](Taxon named, std::size_t votes) {
            sum += test(named) ? votes : 0;
            return true;
        });
        return sum;
    }

    /// The entries of all the votes. A crowded item's are gathered in `scratch`.
    [[nodiscard]] std::span<const Vote> all_entries(std::vector<Vote>& scratch) const {
        if (!is_crowded()) {
            return item_.votes;
        }
        scratch = item_.votes;
        visit_rows(true, tables_.late, [&](AnnotatorId /*voter*/, const std::vector<Vote>& entries) {
            scratch.insert(scratch.end(), entries.begin(), entries.end());
            return true;
        });
        std::ranges::inplace_merge(scratch, scratch.begin() + std::ssize(item_.votes), {}, &Vote::annotator);
        return scratch;
    }

    const VoteTables& tables_;
    ItemId id_;
    const ItemState& item_;
};

/// Changes the votes, in the tables and in the ItemState that each call is given.
class VoteStore {
public:
    [[nodiscard]] ItemVotes of(ItemId id, const ItemState& item) const { return {tables_, id, item}; }

    /// Replaces the annotator's vote, and its context with it. Returns whether it is their first.
    bool put(ItemState& item, const SetVote& change) {
        const VoteTables::Key key{change.item, change.annotator};
        const bool late = item.voters >= few_voters && vote_of(item.votes, change.annotator).empty();
        const bool first = late ? put_late(change) : put_vote(item.votes, change);
        item.voters += first ? 1 : 0;
        if (first || change.locked.answer.empty()) {
            tables_.casts.push_back({change.time, change.annotator, item.last_cast});
            item.last_cast = static_cast<std::uint32_t>(tables_.casts.size() - 1);
        }
        if (!change.locked.answer.empty()) {
            tables_.locked[key] = change.locked;
            item.any_locked = true;
            item.any_group = item.any_group || change.locked.group != no_group;
        }
        forget_group(change.item, item, change.annotator);
        if (change.group != no_group) {
            ++tables_.group_counts[{change.item, change.group}];
            tables_.groups[key] = change.group;
            item.any_group = true;
        }
        if (const VoteContext seen = change.context.view(); !seen.empty()) {
            tables_.contexts[key] = owned(seen);
            item.any_context = true;
        } else if (!first && item.any_context) {
            tables_.contexts.erase(key);
        }
        return first;
    }

    /// Removes a vote that stands, and all that goes with it.
    void erase(ItemId id, ItemState& item, AnnotatorId annotator) {
        forget_group(id, item, annotator);
        tables_.locked.erase({id, annotator});
        tables_.contexts.erase({id, annotator});
        if (std::erase_if(item.votes, [annotator](const Vote& vote) { return vote.annotator == annotator; }) == 0) {
            take_late(tables_.late.find({id, annotator}));
        } else if (item.voters > few_voters) {
            const std::vector<Vote> entries = take_late(tables_.late.lower_bound({id, {}}));
            item.votes.insert(place_of(item.votes, entries.front().annotator, &Vote::annotator), entries.begin(),
                              entries.end());
        }
        --item.voters;
    }

    /// Locks the answers of an item's voters, who have been told a label that the item is about to lose.
    void lock_answers(ItemId id, ItemState& item, bool by_expert) {
        const ItemVotes votes = of(id, item);
        votes.for_each([&](std::span<const Vote> entries, double /*time*/) {
            auto& locked =
                tables_.locked.try_emplace({id, entries.front().annotator}, votes.as_locked(entries)).first->second;
            locked.by_expert = locked.by_expert || by_expert;
            item.any_locked = true;
        });
    }

private:
    void forget_group(ItemId id, const ItemState& item, AnnotatorId annotator) {
        if (const GroupId earlier = of(id, item).group(annotator); earlier != no_group) {
            --tables_.group_counts[{id, earlier}];
            tables_.groups.erase({id, annotator});
        }
    }

    std::vector<Vote> take_late(std::map<VoteTables::Key, std::vector<Vote>>::iterator late) {
        for (const Vote& entry : late->second) {
            --tables_.late_counts[{late->first.first, entry.label}];
        }
        return std::move(tables_.late.extract(late).mapped());
    }

    bool put_late(const SetVote& change) {
        std::vector<Vote>& entries = tables_.late[{change.item, change.annotator}];
        for (const Vote& old : entries) {
            --tables_.late_counts[{change.item, old.label}];
        }
        for (const ClassId label : change.answer) {
            ++tables_.late_counts[{change.item, label}];
        }
        return put_vote(entries, change);
    }

    VoteTables tables_;
};

}  // namespace crowdsage::detail
