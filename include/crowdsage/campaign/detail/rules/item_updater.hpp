#pragma once

// Moves items to where they should stand, and tells their voters.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/judging.hpp>
#include <crowdsage/campaign/detail/rules/points.hpp>
#include <crowdsage/campaign/detail/rules/scoring.hpp>
#include <crowdsage/core/parallel.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Voids the fits that are under way, and makes the next refit a full one.
template <class Scalar>
void invalidate_fits(Journal<Scalar>& journal) {
    journal.put(InvalidateFits{journal.state().number + 1, /*erasing=*/false});
}

/// Makes the changes of one call to items, and collects the Update that the call returns.
template <class Scalar>
class ItemUpdater {
public:
    /// A vote counts as practice at the time when it was cast, or at `now` if the clock has stepped back since.
    ItemUpdater(Journal<Scalar>& journal, double now) : journal_(journal), state_(journal.state()), now_(now) {}

    [[nodiscard]] Journal<Scalar>& journal() const noexcept { return journal_; }
    [[nodiscard]] const CampaignState<Scalar>& state() const noexcept { return state_; }

    /// Stores a posterior and acts on it. An expert's label holds against any.
    void update(ItemDistribution<Scalar> row) {
        const ItemId item = row.item;
        if (state_[item].standing.status != ItemStatus::known) {
            journal_.put(SetPosterior<Scalar>{std::move(row)});
            review(item);
        }
    }

    /// Moves an item to where its stored posterior puts it, unless it is known or removed.
    void review(ItemId item, RecheckReachable recheck = RecheckReachable::no) {
        const ItemStanding was = state_[item].standing;
        if (was.status == ItemStatus::known || was.status == ItemStatus::removed) {
            move(item, was);
        } else {
            judge(item, was, recheck);
        }
    }

    /// Moves an item to where its stored posterior puts it, as if it stood at `was`.
    void judge(ItemId item, const ItemStanding& was, RecheckReachable recheck = RecheckReachable::no) {
        move(item, Judge<Scalar>(state_, item, was, recheck)(state_.posterior[item]));
    }

    /// Counts a vote that has been checked and has a place on its item.
    void vote(const SetVote& change) {
        const ItemState& item = state_[change.item];
        const std::uint32_t voters = item.voters;
        journal_.put(change);
        const bool first = item.voters > voters;
        const auto vote = state_.votes(change.item).of(change.annotator);
        if (first) {
            give(change.item, vote, item.standing.credited(), change.time);
        }
        if (item.standing.status == ItemStatus::known) {
            return;
        }
        if (first && state_.options.inference != Method::pooled) {
            // Without a model, what the last refit found is kept only in the posterior, so a new vote builds on that.
            const GroupVote for_group{change.annotator, change.group};
            const auto start = state_.posterior[change.item];
            update(change.group != no_group ? weigh_by_skill(state_, change.item, start, {}, {&for_group, 1})
                                            : weigh_by_skill(state_, change.item, start, vote, {}));
        } else if (mix(state_.number) % item.voters < few_voters || (first && places_left(state_.options, item) == 0)) {
            // On a crowded item one vote changes little, and only a share of them pay for reading all the others.
            update(score_item(state_, change.item));
        } else {
            review(change.item);
        }
    }

    void set_known(ItemId item, ClassId label) {
        journal_.put(SetPosterior<Scalar>{{item, {{label, 1}}, 0}});
        move(item, {ItemStatus::known, label, VoteAudit::none});
    }

    /// Replaces an expert's class or group by this group, or by nothing.
    void set_known_group(ItemId item, GroupId group) {
        if (group != no_group || state_.evidence.known_taxon(item).is_group()) {
            journal_.put(SetKnownGroup{item, group});
        }
        journal_.put(SetPosterior<Scalar>{score_item(state_, item)});
        judge(item, state_[item].standing);
    }

    /// Takes back what the item's voters have earned, so that its votes, its label or the tree can change. The next
    /// move() gives the points anew, and reports the change from where the item stands now.
    void suspend(ItemId id) {
        const ItemStanding& standing = state_[id].standing;
        if (standing.taxon().empty()) {
            return;
        }
        Suspended& kept = suspended_[id] = {standing, {}};
        if (const Taxon settled = standing.credited(); !settled.empty()) {
            state_.votes(id).for_each([&](std::span<const Vote> vote, double time) {
                kept.points[vote.front().annotator] = credit(id, vote, settled, time).points;
                take_back(id, vote, settled, time);
            });
        }
    }

    /// Removes those of the item's votes whose annotator passes a test, with what they have earned, and returns them.
    /// The item has to be scored again.
    std::vector<SetVote> take_votes(ItemId id, const auto& goes) {
        std::vector<SetVote> taken;
        state_.votes(id).for_each([&](std::span<const Vote> vote, double time) {
            if (goes(vote.front().annotator)) {
                taken.push_back(state_.votes(id).stored(vote, time));
                take_back(id, vote, state_[id].standing.credited(), time);
            }
        });
        for (const SetVote& stored : taken) {
            journal_.put(RemoveVote{id, stored.annotator});
        }
        return taken;
    }
    /// Removes one vote that stands, with what it has earned, and returns it. The item has to be scored again.
    SetVote take_vote(ItemId id, AnnotatorId annotator) {
        return std::move(take_votes(id, [annotator](AnnotatorId voter) { return voter == annotator; }).front());
    }

    /// Scores items from all their evidence, and acts on that.
    void rescore(std::span<const ItemId> items, Hysteresis hysteresis, const Parallel& parallel = Parallel()) {
        constexpr std::size_t at_once = 2048;
        constexpr std::size_t grain = 128;
        std::vector<ItemDistribution<Scalar>> rows;
        for (; !items.empty(); items = items.subspan(rows.size())) {
            rows.resize(std::min(at_once, items.size()));
            parallel.for_ranges(rows.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                for (std::size_t i = begin; i < end; ++i) {
                    rows[i] = score_item(state_, items[i]);
                }
            });
            for (ItemDistribution<Scalar>& row : rows) {
                prefetch_practice(*std::min(&row + 2, &rows.back()));
                const ItemId id = row.item;
                const ItemStanding was = state_[id].standing;
                if (was.status == ItemStatus::known) {
                    move(id, was);
                } else if (was.status != ItemStatus::removed) {
                    journal_.put(SetPosterior<Scalar>{std::move(row)});
                    judge(id, hysteresis == Hysteresis::on ? was : ItemStanding{.audit = was.audit});
                }
            }
        }
    }

    /// Marks the items that the crowd has nobody left for. Call this last, since it sorts the Update again.
    void stall(std::span<const ItemId> items) {
        for (const ItemId id : items) {
            ItemStanding was = state_[id].standing;
            was.stalled = true;
            judge(id, was);
        }
        if (items.empty()) {
            return;
        }
        // An item that a fit has just resumed has never left the experts' queue, as far as the host knows.
        const std::vector<ItemId> resumed = std::exchange(update_.resumed, {});
        std::vector<ItemId> queued = std::exchange(update_.needs_expert, {});
        std::sort(queued.begin(), queued.end());
        std::ranges::set_difference(resumed, queued, std::back_inserter(update_.resumed));
        std::ranges::set_difference(queued, resumed, std::back_inserter(update_.needs_expert));
        std::ranges::stable_sort(update_.taxa, {}, &TaxonNews::item);
        std::ranges::stable_sort(update_.feedback, {}, &Feedback::item);
    }

    /// Puts a change to the tree. Every item has to be moved or reviewed after it.
    void put_tree(const auto& change) {
        const bool had_groups = state_.taxonomy().groups() > 0;
        journal_.put(change);
        first_groups_ = !had_groups && state_.taxonomy().groups() > 0;
    }

    void review_all() {
        for (std::uint32_t id = 0; id < state_.items.size(); ++id) {
            const bool queued = state_.items[id].standing.status == ItemStatus::needs_expert;
            review(ItemId{id}, queued ? RecheckReachable::yes : RecheckReachable::no);
        }
    }

    /// Gives an item a standing, settles its voters' points, ends the leases that it has no room for, and reports.
    void move(ItemId id, const ItemStanding& to) {
        const ItemState& item = state_[id];
        const auto suspended = suspended_.extract(id);
        const ItemStanding from = suspended ? suspended.mapped().standing : item.standing;
        if (to != item.standing) {
            journal_.put(SetStanding{id, to});
        }
        if (to != from || first_groups_) {
            report(id, from, to);
        }
        if (to.credited() != from.credited() || suspended) {
            // A vote that has just undone the label was credited by it a moment ago, and is owed nothing for it.
            while (!update_.feedback.empty() && update_.feedback.back().item == id) {
                update_.feedback.pop_back();
            }
            state_.votes(id).for_each([&](std::span<const Vote> vote, double time) {
                take_back(id, vote, suspended ? Taxon() : from.credited(), time);
                give(id, vote, to.credited(), time);
                if (to.credited() == from.credited() && !to.credited().empty() &&
                    suspended.mapped().has_heard(update_.feedback.back())) {
                    update_.feedback.pop_back();
                }
            });
        }
        while (!item.leases.empty() && (!to.wants_votes() || item.leases.size() > places_left(state_.options, item))) {
            journal_.put(LapseLease{id, item.leases.back().annotator});
        }
    }

    Update commit() {
        journal_.commit();
        return std::move(update_);
    }

private:
    struct Suspended {
        ItemStanding standing;
        std::map<AnnotatorId, std::uint64_t> points;

        [[nodiscard]] bool has_heard(const Feedback& feedback) const {
            const auto found = points.find(feedback.annotator);
            return found != points.end() && found->second == feedback.points;
        }
    };

    /// Starts loading what it takes to credit the item's voters, in case it is validated.
    void prefetch_practice(const ItemDistribution<Scalar>& row) const {
        for (const Vote& vote : state_[row.item].votes) {
            prefetch(state_.skills.practice(vote.annotator).data());
            prefetch(&state_[vote.annotator].points);
        }
    }

    void report(ItemId item, const ItemStanding& from, const ItemStanding& to) {
        const Taxonomy& taxonomy = state_.taxonomy();
        const bool news = from.taxon() != to.taxon() || from.settled() != to.settled();
        if (taxonomy.groups() > 0 && (first_groups_ ? !to.taxon().empty() : news)) {
            update_.taxa.push_back({item, to.taxon(), to.settled()});
        }
        if (from.settled() && !(to.settled() && taxonomy.contains(from.taxon(), to.taxon()))) {
            update_.reopened.push_back(item);
        }
        if (from.label != to.label && to.label != no_class) {
            update_.validated.push_back({item, to.label});
        }
        if (from.status != to.status && to.status == ItemStatus::needs_expert) {
            update_.needs_expert.push_back(item);
        }
        if (from.status == ItemStatus::needs_expert && to.status == ItemStatus::open) {
            update_.resumed.push_back(item);
        }
    }

    [[nodiscard]] Credit credit(ItemId item, std::span<const Vote> vote, Taxon settled, double time) const {
        return credit_for_vote(state_, item, vote, settled, std::min(time, now_));
    }

    void give(ItemId item, std::span<const Vote> vote, Taxon settled, double time) {
        if (!settled.empty()) {
            const Credit given = credit(item, vote, settled, time);
            put_credit(journal_, given, /*taken_back=*/false);
            update_.feedback.push_back({given.annotator, item, settled.label(), given.points, settled.group()});
        }
    }

    void take_back(ItemId item, std::span<const Vote> vote, Taxon settled, double time) {
        if (!settled.empty()) {
            put_credit(journal_, credit(item, vote, settled, time), /*taken_back=*/true);
        }
    }

    Journal<Scalar>& journal_;
    const CampaignState<Scalar>& state_;
    double now_;
    Update update_;
    std::map<ItemId, Suspended> suspended_;
    bool first_groups_ = false;  // The taxonomy has just got groups, so every item's taxon is news.
};

}  // namespace crowdsage::detail
