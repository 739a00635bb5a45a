#pragma once

// How many more votes an item wants, and from whom. The index and the rules both ask.

#include <algorithm>
#include <cmath>
#include <crowdsage/campaign/detail/state/item_index.hpp>
#include <crowdsage/campaign/detail/state/item_state.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>

namespace crowdsage::detail {

template <class Scalar>
struct CampaignState;

[[nodiscard]] inline std::size_t audit_votes(const CampaignOptions& options) noexcept {
    return std::min(options.audit_votes, options.max_votes);
}

/// Whether so many voters are some, but too few to validate anything.
[[nodiscard]] inline bool too_few_voters(const CampaignOptions& options, std::size_t voters) noexcept {
    return voters > 0 && voters < std::min(options.min_votes, options.max_votes);
}

[[nodiscard]] inline std::size_t places_left(const CampaignOptions& options, const ItemState& item) noexcept {
    const std::size_t places = options.max_votes + item.earlier_voters;
    return places - std::min<std::size_t>(places, item.voters);
}

/// The number of an item's voters who said enough to confirm or reject a taxon.
template <class Scalar>
[[nodiscard]] std::size_t voters_on(const CampaignState<Scalar>& state, ItemId id, Taxon taxon) {
    return state[id].voters - state.votes(id).abstainers(taxon, state.taxonomy());
}

/// How many more votes the item's audit asks for.
template <class Scalar>
[[nodiscard]] std::size_t audit_left(const CampaignState<Scalar>& state, ItemId id) {
    const std::size_t wanted = audit_votes(state.options);
    return std::min(wanted - std::min(wanted, voters_on(state, id, state[id].standing.taxon())),
                    places_left(state.options, state[id]));
}

/// How many more leases an item that wants votes can take.
template <class Scalar>
[[nodiscard]] std::size_t room(const CampaignState<Scalar>& state, ItemId id) {
    const ItemState& item = state[id];
    const std::size_t wanted =
        item.standing.audit == VoteAudit::running ? audit_left(state, id) : places_left(state.options, item);
    const std::size_t places = std::min(state.options.per_item, wanted);
    return places - std::min(places, item.leases.size());
}

/// Whether the item has a validated group that is small enough for one session to teach.
template <class Scalar>
[[nodiscard]] bool has_teachable_group(const CampaignState<Scalar>& state, ItemId id) {
    const GroupId group = state[id].standing.group;
    const auto& sizes = state.options.session.sizes;
    return group != no_group && state.taxonomy().size(group) <= std::reduce(sizes.begin(), sizes.end());
}

/// Whether min_success is waived for the item because training cannot help: nothing hints at its class, or the
/// likeliest class has no examples, or too much of its probability is on classes that have none.
template <class Scalar>
[[nodiscard]] bool waived(const CampaignState<Scalar>& state, ItemId id) {
    const std::size_t teachable = state.examples.teachable().size();
    const bool clueless = state.lacks_prior(id) && !has_teachable_group(state, id);
    if (clueless || teachable < 2 || teachable == state.evidence.classes()) {
        return clueless;
    }
    double untaught = 0;
    ClassProbability<Scalar> top{no_class, 0};
    for (const auto& entry : state.posterior[id].listed()) {
        untaught += state.examples[entry.label].empty() ? entry.probability : 0;
        top = entry.probability > top.probability ? entry : top;
    }
    return untaught > 0 && (state.examples[top.label].empty() || untaught >= 1 - state.options.min_success);
}

/// The least chance of success of a task: min_success, or 0 while there is nothing to train on.
template <class Scalar>
[[nodiscard]] double least_success(const CampaignState<Scalar>& state) {
    return state.examples.teachable().size() < 2 ? 0 : state.options.min_success;
}

/// The least chance of success of a task on one item. If the classes that a session would teach hold too little of its
/// probability to reach min_success, this is the chance of someone who knows only its likeliest class that well.
template <class Scalar>
[[nodiscard]] double least_success(const CampaignState<Scalar>& state, ItemId id) {
    constexpr double taught = 0.04;  // A session of two dozen classes is unlikely to have one that is less probable.
    constexpr double slack = 0.25;   // Nobody is perfect, so there must be this share of the way to 1 to spare.
    if (waived(state, id)) {
        return 0;
    }
    const double least = least_success(state);
    double reach = 0;
    double top = 0;
    for (const auto& entry : state.posterior[id].listed()) {
        reach += entry.probability >= taught ? entry.probability : 0;
        top = std::max<double>(top, entry.probability);
    }
    const double untrained = std::min<double>(state.skills.untrained(), least);
    const bool within_reach = top == 0 || has_teachable_group(state, id) || reach >= least + slack * (1 - least);
    return within_reach ? least : untrained + (least - untrained) * top;
}

/// The least doubt with which an item competes for votes. It is above 0 for an item that is under audit or lacks the
/// voters that its label needs, since a vote that checks a sure label says something of the model.
template <class Scalar>
[[nodiscard]] double least_doubt(const CampaignState<Scalar>& state, const ItemState& item, Scalar top) {
    constexpr double as_if = 0.125;  // Behind the items in real doubt, and ahead of those that are nearly validated.
    const bool sure = item.voters > 0 && top >= static_cast<Scalar>(state.options.threshold);
    return item.standing.audit == VoteAudit::running || too_few_voters(state.options, item.voters) || sure ? as_if : 0;
}

/// The share of its worth that a vote keeps on an item which so many voters have not settled. Such an item is probably
/// a picture that nobody can tell, so the next vote says less.
[[nodiscard]] inline double vote_discount(std::size_t voters) noexcept {
    constexpr double halving_voters = 2;
    return halving_voters / (halving_voters + static_cast<double>(voters));
}

/// About how much error a vote on the item should remove, as a level of the index: 0 is most, and eight more halve it.
template <class Scalar>
[[nodiscard]] std::uint8_t worth_level(const CampaignState<Scalar>& state, ItemId id) {
    constexpr double least = 1e-9;  // The level of this worth still fits in a byte.
    const Scalar top = state.posterior[id].top().probability;
    const double doubt = std::max(1 - double{top}, least_doubt(state, state[id], top));
    return static_cast<std::uint8_t>(-8 * std::log2(std::max(doubt * vote_discount(state[id].voters), least)));
}

/// An item's key among the ranked items of the index.
template <class Scalar>
[[nodiscard]] BucketKey rank_key(const CampaignState<Scalar>& state, ItemId item) {
    return bucket_key(worth_level(state, item), item, state[item].priority);
}

/// Which items a budget still has votes for. With n votes left, these are the n that are worth most, and any that tie
/// with the last of those.
template <class Scalar>
class BudgetCutoff {
public:
    /// The index must be up to date.
    explicit BudgetCutoff(const CampaignState<Scalar>& state) : state_(state) {
        const SortedSet<BucketKey>& ranked = state.item_index[Demand::available].ranked;
        if (const std::size_t left = state.budget_left(); left == 0) {
            end_ = 0;
        } else if (left < ranked.size()) {
            end_ = next_level(ranked.at_rank(left - 1));
        }
    }

    [[nodiscard]] bool holds_any_back() const noexcept { return end_ != no_end; }
    [[nodiscard]] bool affords(ItemId item) const { return end_ == no_end || rank_key(state_, item) < end_; }
    /// The budget affords the ranked items with smaller keys than this.
    [[nodiscard]] BucketKey end() const noexcept { return end_; }

private:
    static constexpr BucketKey no_end = ~BucketKey{0};

    const CampaignState<Scalar>& state_;
    BucketKey end_ = no_end;
};

}  // namespace crowdsage::detail
