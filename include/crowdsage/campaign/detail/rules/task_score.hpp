#pragma once

// How good a task is for one annotator.

#include <algorithm>
#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/confusion/detail/gains.hpp>
#include <cstddef>
#include <cstdint>
#include <tuple>

namespace crowdsage::detail {

/// The chance that none of the item's tasks will bring a right vote.
[[nodiscard]] inline double all_tasks_fail(const ItemState& item) noexcept {
    double chance = 1;
    for (const Task& lease : item.leases) {
        chance *= 1 - lease.success;
    }
    return chance;
}

/// The chance that an item still lacks a right label once the tasks that are out have come back. What its votes
/// already give is in its posterior: two votes that disagree probably include a right one, yet settle nothing.
template <class Scalar>
double uncovered(const CampaignState<Scalar>& state, ItemId id) {
    const Scalar top = state.posterior[id].top().probability;
    const double doubt = 1 - top;
    return std::clamp(std::max(doubt, least_doubt(state, state[id], top)) * all_tasks_fail(state[id]), 0.0, 1.0);
}

using Worth = std::tuple<double, double>;
/// A better task has a greater score: first the item's priority, then how familiar it is to a newcomer, and then its
/// worth by the method of assignment.
using TaskScore = std::tuple<std::uint8_t, double, Worth>;

template <class Scalar>
class TaskScorer {
public:
    TaskScorer(const CampaignState<Scalar>& state, AnnotatorId annotator, double now)
        : state_(state),
          annotator_(annotator),
          rules_{.utility = state.host.utility},
          chances_(state.skills, annotator, now) {}

    [[nodiscard]] double success(ItemId id) { return chances_.success(state_.posterior[id]); }
    [[nodiscard]] TaskScore operator()(ItemId id, double success) const {
        return {state_[id].priority, familiarity(id), by_method(id, success)};
    }

private:
    /// For a newcomer, the probability of the classes that they have met, up to what is enough; 0 for everyone else.
    /// Newcomers thus start on items that they can get right.
    [[nodiscard]] double familiarity(ItemId id) const {
        constexpr std::uint32_t first_votes = 10;
        constexpr double enough = 0.85;
        if (state_[annotator_].votes >= first_votes || state_.options.assignment != AssignmentMethod::coverage) {
            return 0;
        }
        double met = 0;
        for (const auto& [label, probability] : state_.posterior[id].listed()) {
            met += find_label(state_.skills.practice(annotator_), label) != nullptr ? probability : 0;
        }
        return std::min(met, enough);
    }

    /// The chance that the annotator's vote will say more than the group that the item has already.
    [[nodiscard]] double goes_deeper(const ItemState& item) const {
        const bool asked = state_.model && item.standing.group != no_group && !item.standing.settled();
        return asked ? 1 - state_.model->stop_share(annotator_, state_.taxonomy().rank(item.standing.group)) : 1;
    }

    /// First the chance that the vote is right where the label is wrong, since someone who knows only the leading class
    /// can confirm it but never correct it; then the doubt that is left.
    [[nodiscard]] Worth by_coverage(ItemId id, double success) const {
        const ItemState& item = state_[id];
        const auto top = state_.posterior[id].top();
        const double corrects = success - top.probability * chances_.skill(top.label);
        const double least = least_doubt(state_, item, top.probability);
        const double worth = utility(rules_, success) * all_tasks_fail(item) * goes_deeper(item) *
                             (state_.options.budget > 0 ? vote_discount(item.voters) : 1);
        return {worth * std::max(corrects > 0 ? corrects / success : 0, least), worth * (1 - top.probability)};
    }

    [[nodiscard]] Worth by_method(ItemId id, double success) const {
        if (state_.options.assignment == AssignmentMethod::coverage) {
            return by_coverage(id, success);
        }
        if (state_.options.assignment != AssignmentMethod::greedy) {
            return {utility(rules_, success), success};
        }
        // Algorithm 1 as one annotator sees it: items are served in rounds, and within a round they are kept for the
        // item that the fewest others could take.
        const ClassId likeliest = state_.posterior[id].top().label;
        const std::size_t rivals = likeliest != no_class ? state_.skills.learners(likeliest).size() : 0;
        return {-static_cast<double>(state_[id].voters + state_[id].leases.size()), -static_cast<double>(rivals)};
    }

    const CampaignState<Scalar>& state_;
    AnnotatorId annotator_;
    AssignmentOptions rules_;
    Chances<Scalar> chances_;
};

}  // namespace crowdsage::detail
