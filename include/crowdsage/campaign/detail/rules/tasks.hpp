#pragma once

// Handing out tasks: one at a time, or to many annotators in a batch.

#include <algorithm>
#include <concepts>
#include <crowdsage/assignment/assign.hpp>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/stalling.hpp>
#include <crowdsage/campaign/detail/rules/task_search.hpp>
#include <crowdsage/confusion/success.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/parallel.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

/// Starts a lease. An `owed` task, which the annotator did not qualify for, uses up one of their owed_tasks().
template <class Scalar>
void put_lease(Journal<Scalar>& journal, const Task& task, bool owed, double now) {
    const AnnotatorState& person = journal.state()[task.annotator];
    Activity activity = person.activity;
    activity.spent_answers = owed ? activity.spent_answers + answers_per_owed_task : person.quiz_answers;
    put_activity(journal, task.annotator, activity, now);
    journal.put(StartLease{task});
}

struct BatchPlan {
    std::vector<Task> tasks;
    std::vector<AnnotatorId> owed;  // Rising: those who got tasks without qualifying.
    std::vector<ItemId> left_over;  // The items of the batch that could take more.
};

template <class Scalar>
class BatchPlanner {
public:
    BatchPlanner(const CampaignState<Scalar>& state, std::span<const AnnotatorId> annotators, AssignmentOptions rules)
        : state_(state), rules_(std::move(rules)), room_(state.items.size()) {
        for (const AnnotatorId annotator : annotators) {
            const std::size_t held = std::min(state[annotator].leases.size(), rules_.per_annotator);
            team_.push_back({annotator, state.active(annotator) ? rules_.per_annotator - held : 0});
        }
        std::ranges::sort(team_, {}, &AvailableAnnotator::annotator);
        seen_ = group_by<AnnotatorId>(state.items.size(), annotators.size(), Parallel(),
                                      [&](std::size_t i, const auto& emit) {
                                          state[annotators[i]].seen.visit_from({}, [&](ItemId item) {
                                              emit(index(item), annotators[i]);
                                              return true;
                                          });
                                      });
    }

    BatchPlan run(const TaskFilter& filter) && {
        const BudgetCutoff<Scalar> cutoff(state_);
        std::map<std::uint8_t, std::vector<ItemId>, std::greater<>> by_priority{{0, {}}};
        for (const ItemId item : state_.item_index[Demand::available].all.to_vector()) {
            if (cutoff.affords(item) && (!filter || filter(item))) {
                room_[index(item)] = static_cast<std::uint32_t>(cutoff.holds_any_back() ? 1 : room(state_, item));
                by_priority[state_[item].priority].push_back(item);
            }
        }
        for (const auto& tier : by_priority) {
            match_qualified(tier.second);
        }
        repeat_lapsed();
        std::erase_if(team_, [&](const AvailableAnnotator& person) { return !is_owed(person); });
        for (AvailableAnnotator& person : team_) {
            person.limit = std::min(person.limit, owed_tasks(state_.options, state_[person.annotator]));
            plan_.owed.push_back(person.annotator);
        }
        for (const auto& tier : by_priority) {
            match(team_.empty() ? std::span<const ItemId>() : tier.second, 0);
        }
        keep_within_budget();
        for (const auto& tier : by_priority) {
            std::ranges::copy_if(tier.second, std::back_inserter(plan_.left_over),
                                 [&](ItemId item) { return room_[index(item)] > 0; });
        }
        return std::move(plan_);
    }

private:
    [[nodiscard]] bool is_owed(const AvailableAnnotator& person) const {
        return person.limit == rules_.per_annotator && owed_tasks(state_.options, state_[person.annotator]) > 0;
    }

    /// assign() has one least chance of success for all items, so the items that need less go in later rounds.
    void match_qualified(std::span<const ItemId> items) {
        const double usual = least_success(state_);
        std::vector<ItemId> gated;
        std::vector<ItemId> thin;
        std::vector<ItemId> ungated;
        double lowest = usual;
        for (const ItemId item : items) {
            const double least = rules_.method != AssignmentMethod::random ? least_success(state_, item) : usual;
            (least == usual ? gated : least > 0 ? thin : ungated).push_back(item);
            lowest = least > 0 ? std::min(lowest, least) : lowest;
        }
        match(gated, usual);
        if (!thin.empty()) {
            match(thin, lowest);
        }
        if (!ungated.empty()) {
            match(ungated, 0);
        }
    }

    void match(std::span<const ItemId> ids, double least) {
        std::vector<OpenItem<Scalar>> items;
        for (const ItemId item : ids) {
            if (const std::size_t left = room_[index(item)]; left > 0) {
                items.push_back({item, state_.posterior[item], seen_[index(item)], left, 1 - uncovered(state_, item)});
            }
        }
        rules_.min_success = least;
        for (const auto& pair : assign(items, team_, state_.skills, rules_).assignments) {
            give(pair.item, pair.annotator, pair.success);
        }
    }

    /// Gives tasks that lapsed to the same people again, by lot, so that those who never answer cannot keep an item.
    void repeat_lapsed() {
        std::vector<std::pair<ItemId, AvailableAnnotator*>> pairs;
        for (AvailableAnnotator& person : team_) {
            state_[person.annotator].lapsed.visit_from({}, [&](ItemId item) {
                if (person.limit > 0 && room_[index(item)] > 0) {
                    pairs.emplace_back(item, &person);
                }
                return person.limit > 0;
            });
        }
        Random random(rules_.seed);
        shuffle(pairs, random);
        for (const auto& [item, person] : pairs) {
            if (person->limit > 0 && room_[index(item)] > 0) {
                give(item, person->annotator,
                     success_probability(state_.posterior[item], state_.skills, person->annotator, rules_.now));
            }
        }
    }

    void give(ItemId item, AnnotatorId annotator, double success) {
        plan_.tasks.push_back({item, annotator, rules_.now + state_.options.lease_time, success});
        --room_[index(item)];
        --place_of(team_, annotator, &AvailableAnnotator::annotator)->limit;
    }

    void keep_within_budget() {
        if (plan_.tasks.size() > state_.budget_left()) {
            std::ranges::stable_sort(plan_.tasks, {}, [&](const Task& task) { return rank_key(state_, task.item); });
            plan_.tasks.resize(state_.budget_left());
        }
    }

    const CampaignState<Scalar>& state_;
    AssignmentOptions rules_;
    std::vector<AvailableAnnotator> team_;  // By annotator, with the places that they have left.
    Groups<AnnotatorId> seen_;              // By item: which of them have had it.
    std::vector<std::uint32_t> room_;       // By item; 0 for one that is not in the batch.
    BatchPlan plan_;
};

}  // namespace detail

template <std::floating_point Scalar>
TaskOffer Campaign<Scalar>::next_task(AnnotatorId annotator, double now, const TaskFilter& filter) {
    if (const auto current = tasks(annotator, now); !current.empty()) {
        return {.task = current.front()};
    }
    if (!state().active(annotator)) {
        return {.reason = NoTask::banned};
    }
    Random random = state().random;
    const auto [offer, owed] =
        journal_->after_expiry(now, [&] { return detail::TaskSearch(state(), annotator, now, filter).run(random); });
    if (offer.task) {
        journal_->put(detail::SetRandom{random.state()});
        detail::put_lease(*journal_, *offer.task, owed, now);
    } else if (offer.reason == NoTask::all_seen || (offer.reason == NoTask::budget && state().budget_left() > 0)) {
        detail::put_turned_away(*journal_, annotator, now);
    } else if (offer.reason == NoTask::everything_leased) {
        detail::put_presence(*journal_, annotator, now);
    }
    journal_->commit();
    return offer;
}

template <std::floating_point Scalar>
std::vector<Task> Campaign<Scalar>::assign_filtered_tasks(std::span<const AnnotatorId> annotators, double now,
                                                          const TaskFilter& filter, std::size_t threads,
                                                          const Executor& executor) {
    detail::check_time("now", now);
    Random random = state().random;
    const AssignmentOptions rules{.method = options().assignment,
                                  .per_annotator = options().per_annotator,
                                  .per_item = options().per_item,
                                  .utility = state().host.utility,
                                  .now = now,
                                  .seed = random(),
                                  .threads = threads,
                                  .executor = executor};
    auto plan =
        journal_->after_expiry(now, [&] { return detail::BatchPlanner(state(), annotators, rules).run(filter); });
    if (!plan.tasks.empty()) {
        journal_->put(detail::SetRandom{random.state()});
    }
    // An annotator's leases touch more memory than an item's, so they are put together.
    const auto by_annotator = detail::group_by<Task>(
        sizes().annotators, plan.tasks.size(), Parallel(),
        [&](std::size_t i, const auto& emit) { emit(index(plan.tasks[i].annotator), plan.tasks[i]); });
    const auto& ordered = by_annotator.values;
    constexpr std::size_t ahead = 8;
    for (std::size_t i = 0; i < ordered.size(); ++i) {
        detail::prefetch(&state()[ordered[std::min(i + ahead, ordered.size() - 1)].item].leases);
        detail::put_lease(*journal_, ordered[i], std::ranges::binary_search(plan.owed, ordered[i].annotator), now);
    }
    for (const AnnotatorId id : annotators) {
        const detail::AnnotatorState& person = state()[id];
        if (!state().active(id)) {
            continue;
        }
        if (person.leases.size() < rules.per_annotator && state().budget_left() > 0 &&
            std::ranges::all_of(plan.left_over, [&](ItemId left) { return person.has_had(left); })) {
            detail::put_turned_away(*journal_, id, now);
        } else {
            detail::put_presence(*journal_, id, now);
        }
    }
    journal_->commit();
    return std::move(plan.tasks);
}

template <std::floating_point Scalar>
std::vector<Task> Campaign<Scalar>::tasks(AnnotatorId annotator, double now) const {
    std::vector<Task> current = state()[annotator].leases;
    detail::check_time("now", now);
    std::erase_if(current, [now](const Task& task) { return task.expires <= now; });
    std::ranges::sort(current, {}, [](const Task& task) { return std::pair(task.expires, task.item); });
    return current;
}

template <std::floating_point Scalar>
void Campaign<Scalar>::skip(ItemId item, AnnotatorId annotator) {
    const bool holds = detail::lease_of(state()[item], annotator) != nullptr;
    if (state().active(annotator) && (holds || !state()[annotator].has_had(item))) {
        journal_->put(detail::EndLease{item, annotator});
        journal_->commit();
    }
}

template <std::floating_point Scalar>
std::optional<std::size_t> Campaign<Scalar>::budget_left() const noexcept {
    return options().budget > 0 ? std::optional(state().budget_left()) : std::nullopt;
}

}  // namespace crowdsage
