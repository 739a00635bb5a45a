#pragma once

// Handing out one task.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/stalling.hpp>
#include <crowdsage/campaign/detail/rules/task_search.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <tuple>
#include <vector>

namespace crowdsage::detail {

/// The annotator's unexpired tasks, those that end soonest first.
[[nodiscard]] inline std::vector<Task> live_tasks(const AnnotatorState& annotator_state, double now) {
    check_time("now", now);
    std::vector<Task> tasks = annotator_state.leases;
    std::erase_if(tasks, [now](const Task& task) { return task.expires <= now; });
    std::sort(tasks.begin(), tasks.end(),
              [](const Task& a, const Task& b) { return std::tie(a.expires, a.item) < std::tie(b.expires, b.item); });
    return tasks;
}

/// Starts a lease. One that the annotator did not qualify for uses up one of their owed_tasks().
template <class Scalar>
void put_lease(Journal<Scalar>& journal, const Task& task, bool owed, double now) {
    const AnnotatorState& person = journal.state()[task.annotator];
    Activity activity = person.activity;
    activity.spent_answers = owed ? activity.spent_answers + answers_per_owed_task : person.quiz_answers;
    put_activity(journal, task.annotator, activity, now);
    journal.put(StartLease{task});
}

template <class Scalar>
TaskOffer lease_next(Journal<Scalar>& journal, AnnotatorId annotator, double now, const TaskFilter& filter) {
    const CampaignState<Scalar>& state = journal.state();
    if (const auto held = live_tasks(state[annotator], now); !held.empty()) {
        return {.task = held.front()};
    }
    if (!state.active(annotator)) {
        return {.reason = NoTask::banned};
    }
    Random random = state.random;
    const Found found =
        journal.after_expiry(now, [&] { return TaskSearch(state, annotator, now, filter).run(random); });
    if (found.offer.task) {
        journal.put(SetRandom{random.state()});
        put_lease(journal, *found.offer.task, found.owed, now);
    } else if (found.offer.reason == NoTask::all_seen ||
               (found.offer.reason == NoTask::budget && state.budget_left() > 0)) {
        put_turned_away(journal, annotator, now);
    } else if (found.offer.reason == NoTask::everything_leased) {
        put_presence(journal, annotator, now);
    }
    journal.commit();
    return found.offer;
}

}  // namespace crowdsage::detail
