#pragma once

// Who can still be waited for, and the items that have nobody left.

#include <algorithm>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <set>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// Whether a stored time is due for an update. Times are kept only roughly, so that most calls write nothing.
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

/// Whether an annotator has lately asked for more tasks than there were.
[[nodiscard]] inline bool wants_more_tasks(const CampaignOptions& options, const Activity& activity,
                                           double now) noexcept {
    return activity.turned_away && now <= activity.last_turned_away + options.idle_time;
}

/// Notes that the annotator wanted a task, and has had all the items that they could have.
template <class Scalar>
void put_turned_away(Journal<Scalar>& journal, AnnotatorId annotator, double now) {
    const CampaignOptions& options = journal.state().options;
    Activity activity = journal.state()[annotator].activity;
    if (!wants_more_tasks(options, activity, now)) {
        activity.turned_away = true;
        activity.first_turned_away = activity.last_turned_away = now;
    } else if (is_outdated(options, activity.last_turned_away, now)) {
        activity.last_turned_away = now;
    }
    put_activity(journal, annotator, activity, now);
}

/// The active annotators who have come within idle_time.
template <class Scalar>
[[nodiscard]] std::vector<const AnnotatorState*> present_annotators(const CampaignState<Scalar>& state, double now) {
    std::vector<const AnnotatorState*> present;
    for (const AnnotatorState& person : state.annotators) {
        if (person.status == AccountStatus::active && person.activity.any &&
            now <= person.activity.time + state.options.idle_time) {
            present.push_back(&person);
        }
    }
    return present;
}

/// The items that want votes, and that someone who wants more tasks has voted on or skipped.
template <class Scalar>
[[nodiscard]] std::set<ItemId> passed_on(const CampaignState<Scalar>& state,
                                         std::span<const AnnotatorState* const> present, double now) {
    std::set<ItemId> items;
    for (const AnnotatorState* asker : present) {
        const auto add = [&](ItemId item) {
            if (asker->has_had(item) && state[item].standing.wants_votes() && !state[item].standing.stalled &&
                std::ranges::count(asker->leases, item, &Task::item) == 0) {
                items.insert(item);
            }
            return true;
        };
        if (!wants_more_tasks(state.options, asker->activity, now)) {
            continue;
        }
        // A veteran has seen far more than is left.
        if (state.item_index.size() < asker->seen.size()) {
            state.item_index[Demand::available].all.visit_from({}, add);
            state.item_index[Demand::leased_out].all.visit_from({}, add);
        } else {
            asker->seen.visit_from({}, add);
        }
    }
    return items;
}

/// The items, in rising order, that were passed on and that nobody else is going to take: everyone present has had
/// them, or they have waited idle_time for the others. The remaining items that were passed on start to wait.
template <class Scalar>
[[nodiscard]] std::vector<ItemId> stalled_items(Journal<Scalar>& journal, double now) {
    const CampaignState<Scalar>& state = journal.state();
    journal.item_index();
    if (now > state.last_turned_away + state.options.idle_time && state.waiting.empty()) {
        return {};
    }
    const BudgetCutoff<Scalar> cutoff(state);
    const auto present = present_annotators(state, now);
    std::set<ItemId> items = passed_on(state, present, now);
    for (const auto& entry : state.waiting) {
        items.insert(entry.first);
    }
    std::vector<ItemId> stalled;
    for (const ItemId item : items) {
        const auto wait = state.waiting.find(item);
        const bool waits = wait != state.waiting.end();
        const auto has_had = [item](const AnnotatorState* person) { return person->has_had(item); };
        const bool on_offer = cutoff.affords(item);
        if (on_offer && ((waits && now > wait->second + state.options.idle_time) ||
                         (state[item].leases.empty() && std::ranges::all_of(present, has_had)))) {
            stalled.push_back(item);
        } else if (waits != on_offer) {
            journal.put(SetWaiting{item, on_offer, now});
        }
    }
    return stalled;
}

}  // namespace crowdsage::detail
