#pragma once

// Who can still be waited for, and the items that have nobody left.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/budget.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <vector>

namespace crowdsage::detail {

/// Times are kept only roughly, so that most calls write nothing.
[[nodiscard]] inline bool is_outdated(const CampaignOptions& options, double time, double now) noexcept {
    constexpr double steps = 16;  // In idle_time.
    return now > time + options.idle_time / steps;
}

/// Notes that the annotator is here.
template <class Scalar>
void put_activity(Journal<Scalar>& journal, AnnotatorId annotator, Activity to, double now) {
    if (!to.any || is_outdated(journal.state().options, to.time, now)) {
        to.any = true;
        to.time = now;
    }
    if (to != journal.state()[annotator].activity) {
        journal.put(SetActivity{annotator, to});
    }
}

template <class Scalar>
void put_presence(Journal<Scalar>& journal, AnnotatorId annotator, double now) {
    put_activity(journal, annotator, journal.state()[annotator].activity, now);
}

/// Whether they have lately wanted more than there was.
[[nodiscard]] inline bool is_hungry(const CampaignOptions& options, const Activity& activity, double now) noexcept {
    return activity.turned_away && now <= activity.last_turned_away + options.idle_time;
}

/// The annotator wanted a task, and has had all the items that they could have.
template <class Scalar>
void put_turned_away(Journal<Scalar>& journal, AnnotatorId annotator, double now) {
    const CampaignOptions& options = journal.state().options;
    Activity activity = journal.state()[annotator].activity;
    if (!is_hungry(options, activity, now)) {
        activity.turned_away = true;
        activity.first_turned_away = activity.last_turned_away = now;
    } else if (is_outdated(options, activity.last_turned_away, now)) {
        activity.last_turned_away = now;
    }
    put_activity(journal, annotator, activity, now);
}

/// The open items, in rising order, that a hungry annotator has voted on or skipped, and that nobody else is going to
/// take: all who are still here have had them, or they have waited idle_time for those who have not.
template <class Scalar>
[[nodiscard]] std::vector<ItemId> stalled_items(Journal<Scalar>& journal, double now) {
    const CampaignState<Scalar>& state = journal.state();
    std::vector<const AnnotatorState*> present;
    std::vector<const AnnotatorState*> hungry;
    for (const AnnotatorState& person : state.annotators) {
        if (person.status == AccountStatus::active && person.activity.any &&
            now <= person.activity.time + state.options.idle_time) {
            present.push_back(&person);
            if (is_hungry(state.options, person.activity, now)) {
                hungry.push_back(&person);
            }
        }
    }
    std::vector<ItemId> stalled;
    if (hungry.empty()) {
        return stalled;
    }
    const ItemIndex& shelves = journal.shelves();
    const Waterline<Scalar> afforded(state);
    const auto has_waited = [&](ItemId item, double since) {
        state.vote_store.for_each(item, state[item],
                                  [&](auto /*vote*/, double time) { since = std::max(since, time); });
        return now > since + state.options.idle_time;
    };
    const SortedSet<ItemId>& available = shelves[Demand::available].all;
    for (const AnnotatorState* asker : hungry) {
        // A stalled item is in both sets, and a veteran has seen far more than is left.
        (available.size() < asker->seen.size() ? available : asker->seen).visit_from({}, [&](ItemId item) {
            const auto has_had = [item](const AnnotatorState* person) { return person->has_had(item); };
            if (shelves.demand(item) == Demand::available && state[item].standing.status == ItemStatus::open &&
                state[item].leases.empty() && has_had(asker) && afforded(item) &&
                (std::ranges::all_of(present, has_had) || has_waited(item, asker->activity.first_turned_away))) {
                stalled.push_back(item);
            }
            return true;
        });
    }
    std::sort(stalled.begin(), stalled.end());
    stalled.erase(std::unique(stalled.begin(), stalled.end()), stalled.end());
    return stalled;
}

}  // namespace crowdsage::detail
