#pragma once

// When an item is validated, reopened or sent to an expert, and what its voters get for it.

#include <algorithm>
#include <cmath>
#include <crowdsage/campaign/detail/rules/scoring.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/campaign/results.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// Where an item should stand, given its likeliest class.
template <class Scalar>
ItemStanding judge(const CampaignState<Scalar>& state, ItemId id, ClassProbability<Scalar> top) {
    const CampaignOptions& options = state.options;
    const ItemState& item = state[id];
    const ItemStanding& was = item.standing;
    const bool informed = item.voters > 0 || !state.blind(id);
    const bool holds = was.status == ItemStatus::validated && top.label == was.label;
    const bool passes =
        informed && top.probability >= static_cast<Scalar>(options.threshold) && (holds || !state.lacks_voters(item));
    const bool auditing = was.audit == Audit::running && item.voters < state.audit_votes();
    // A finished audit has to confirm the label; being close is not enough.
    const bool close = informed && (was.audit != Audit::running || auditing) &&
                       1 - top.probability <= options.reopen_factor * (1 - options.threshold);
    const bool drawn = was.audit != Audit::none && item.voters == 0;
    // However sure the classifier, a label does not stand against an audit's worth of voters who all reject it.
    if ((passes || (close && holds)) &&
        (item.voters < state.audit_votes() || state.vote_store.named(id, item, top.label))) {
        return {ItemStatus::validated, top.label, drawn || auditing ? Audit::running : Audit::none};
    }
    return {item.voters >= options.max_votes ? ItemStatus::needs_expert : ItemStatus::open, no_class,
            drawn ? Audit::drawn : Audit::none};
}

/// What an answer that names `named` classes earns of the full points.
[[nodiscard]] inline Credit credit_for(AnnotatorId annotator, ClassId label, bool right, std::size_t named,
                                       std::uint64_t full_points, double now) {
    const double share = right ? 1 / static_cast<double>(named) : 0;
    return {annotator, {label, share, 1, now}, right ? (full_points + named - 1) / named : 0, false};
}

/// Makes the changes of one call to items, and collects its Update.
template <class Scalar>
class Settling {
public:
    /// A vote counts as practice at the time when it was cast, or at `now` if the clock has stepped back since.
    Settling(Journal<Scalar>& journal, double now) : journal_(journal), state_(journal.state()), now_(now) {}

    /// Stores a posterior and acts on it. An expert's label holds against any.
    void update(ItemDistribution<Scalar> row) {
        const ItemId item = row.item;
        if (state_[item].standing.status != ItemStatus::known) {
            journal_.put(SetPosterior<Scalar>{std::move(row)});
            review(item);
        }
    }

    /// Acts on the posterior that an item has.
    void review(ItemId item) {
        if (state_[item].standing.status != ItemStatus::known) {
            move(item, judge(state_, item, state_.posterior[item].top()));
        }
    }

    /// The vote has been checked, and has a place.
    void vote(const SetVote& change, const OwnedContext& context) {
        const ItemState& item = state_[change.item];
        const std::uint32_t voters = item.voters;
        if (context.view().empty()) {
            journal_.put(change);
        } else {
            journal_.put(SetVoteInContext{change, context});
        }
        const bool first = item.voters > voters;
        const auto vote = state_.vote(change.item, change.annotator);
        if (first) {
            give(change.item, vote, item.standing.credited(), change.time);
        }
        if (item.standing.status == ItemStatus::known) {
            return;
        }
        if (first && state_.options.inference != Method::pooled) {
            // Without a model, what the last refit found is kept only in the posterior, so a new vote builds on that.
            update(weigh_by_skill(state_, change.item, state_.posterior[change.item], vote));
        } else if (mix(state_.number) % item.voters < few_voters ||
                   (first && item.voters >= state_.options.max_votes)) {
            // On a crowded item one vote changes little, and only a share of them pay for reading all the others.
            update(score_item(state_, change.item));
        } else {
            review(change.item);
        }
    }

    void set_known(ItemId item, ClassId label) {
        journal_.put(SetPosterior<Scalar>{{item, {{label, 1}}, 0}});
        move(item, {ItemStatus::known, label, Audit::none});
    }

    void clear_known(ItemId item) {
        journal_.put(SetPosterior<Scalar>{score_item(state_, item)});
        move(item, judge(state_, item, state_.posterior[item].top()));
    }

    Update commit() {
        journal_.commit();
        return std::move(update_);
    }

private:
    void move(ItemId id, const ItemStanding& to) {
        const ItemState& item = state_[id];
        const ItemStanding from = item.standing;
        if (to != from) {
            journal_.put(SetStanding{id, to});
            report(id, from, to);
        }
        if (to.credited() != from.credited()) {
            // A vote that has just undone the label was credited by it a moment ago, and is owed nothing for it.
            if (!update_.feedback.empty() && update_.feedback.back().item == id) {
                update_.feedback.pop_back();
            }
            state_.vote_store.for_each(id, item, [&](std::span<const Vote> vote, double time) {
                take_back(id, vote, from.credited(), time);
                give(id, vote, to.credited(), time);
            });
        }
        while (!item.leases.empty() &&
               (!to.wants_votes() || item.voters + item.leases.size() > state_.options.max_votes)) {
            journal_.put(EndLease{id, item.leases.back().annotator});
        }
    }

    void report(ItemId item, const ItemStanding& from, const ItemStanding& to) {
        if (from.label != to.label && from.label != no_class) {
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

    /// A vote that was changed after feedback earns what it would have unchanged.
    [[nodiscard]] Credit credit(ItemId item, std::span<const Vote> vote, ClassId label, double time) const {
        const Told* told = state_.told(item, vote.front().annotator);
        const bool right =
            told != nullptr ? std::ranges::binary_search(told->answer, label) : find_label(vote, label) != nullptr;
        return credit_for(vote.front().annotator, label, right, told != nullptr ? told->answer.size() : vote.size(),
                          points_per_vote, std::min(time, now_));
    }

    void give(ItemId item, std::span<const Vote> vote, ClassId label, double time) {
        if (label != no_class) {
            const Credit given = credit(item, vote, label, time);
            journal_.put(given);
            update_.feedback.push_back({given.annotator, item, label, given.points});
        }
    }

    void take_back(ItemId item, std::span<const Vote> vote, ClassId label, double time) {
        if (label != no_class) {
            Credit taken = credit(item, vote, label, time);
            taken.taken_back = true;
            journal_.put(taken);
        }
    }

    Journal<Scalar>& journal_;
    const CampaignState<Scalar>& state_;
    double now_;
    Update update_;
};

}  // namespace crowdsage::detail
