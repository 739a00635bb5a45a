#pragma once

// What a host reads to steer by: progress by class, the experts' queue and suggestions.

#include <algorithm>
#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/campaign/results.hpp>
#include <crowdsage/core/detail/tally.hpp>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

namespace crowdsage::detail {

/// Keeps the `count` values with the lowest keys, in their order.
template <class Value, class Key>
void keep_first(std::vector<Value>& values, std::size_t count, const Key& key) {
    count = std::min(count, values.size());
    std::ranges::partial_sort(values, values.begin() + static_cast<std::ptrdiff_t>(count), {}, key);
    values.resize(count);
}

inline void count_item(ItemCounts& counts, const ItemStanding& standing) {
    counts.open += standing.status == ItemStatus::open ? 1 : 0;
    counts.validated += standing.status == ItemStatus::validated ? 1 : 0;
    counts.needs_expert += standing.status == ItemStatus::needs_expert ? 1 : 0;
    counts.known += standing.status == ItemStatus::known ? 1 : 0;
    counts.validated_group += standing.status == ItemStatus::validated_group ? 1 : 0;
    counts.under_audit += standing.audit == VoteAudit::running ? 1 : 0;
}

template <class Scalar>
[[nodiscard]] std::vector<ClassProgress> class_progress(const CampaignState<Scalar>& state, double now) {
    check_time("now", now);
    std::vector<ClassProgress> classes;
    for (std::uint32_t id = 0; id < state.evidence.classes(); ++id) {
        const ClassId label{id};
        const auto qualified = std::ranges::count_if(state.skills.learners(label), [&](AnnotatorId learner) {
            return state.active(learner) && state.skills.skill(learner, label, now) >= state.options.min_success;
        });
        classes.push_back({label, {}, 0, state.examples[label].size(), static_cast<std::size_t>(qualified)});
    }
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        const ItemStanding& standing = state.items[id].standing;
        const auto posterior = state.posterior[ItemId{id}];
        if (posterior.listed().empty()) {
            continue;
        }
        count_item(classes[index(posterior.top().label)].items, standing);
        for (const auto& [label, probability] : posterior.listed()) {
            classes[index(label)].waiting += standing.settled() ? 0 : probability;
        }
    }
    return classes;
}

/// Each further example teaches less, so a class's waiting items are shared among those that it would have.
template <class Scalar>
[[nodiscard]] std::vector<ClassProgress> classes_needing_examples(const CampaignState<Scalar>& state, std::size_t count,
                                                                  double now) {
    std::vector<ClassProgress> classes = class_progress(state, now);
    std::erase_if(classes, [](const ClassProgress& each) { return each.waiting == 0; });
    keep_first(classes, count, [](const ClassProgress& each) {
        return std::tuple(-each.waiting / static_cast<double>(each.examples + 1), each.label);
    });
    return classes;
}

template <class Scalar>
[[nodiscard]] std::vector<ExpertTask> expert_queue(const CampaignState<Scalar>& state, std::size_t count) {
    std::vector<double> pictures(state.evidence.classes());  // By class: its examples and its experts' labels.
    for (const ClassId label : state.examples.teachable()) {
        pictures[index(label)] = static_cast<double>(state.examples[label].size());
    }
    const bool spent = state.options.budget > 0 && state.all_votes >= state.options.budget;
    std::vector<ExpertTask> queue;
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        const ItemStanding& standing = state.items[id].standing;
        if (standing.status == ItemStatus::known) {
            ++pictures[index(standing.label)];
        } else if (standing.status == ItemStatus::needs_expert || (spent && standing.status == ItemStatus::open)) {
            queue.push_back({ItemId{id}});
        }
    }
    for (ExpertTask& task : queue) {
        const auto posterior = state.posterior[task.item];
        task.worth = 1 - posterior.top().probability;
        for (const auto& [label, probability] : posterior.listed()) {
            task.worth += probability / (1 + pictures[index(label)]);
        }
    }
    keep_first(queue, count, [&](const ExpertTask& task) {
        return std::tuple(-int{state[task.item].priority}, -task.worth, task.item);
    });
    return queue;
}

/// The classifier's, so that they give no earlier vote away. Only an item that it has not scored uses those.
template <class Scalar>
[[nodiscard]] std::vector<ClassId> suggestions(const CampaignState<Scalar>& state, ItemId item, std::size_t count) {
    std::vector<ClassProbability<Scalar>> scores;
    if (!state.blind(item)) {
        const auto listed = state.evidence.priors()[item].listed();
        scores.assign(listed.begin(), listed.end());
    } else {
        std::vector<Vote> scratch;
        std::vector<ClassTally> tallies;
        tally_votes(state.votes(item, scratch), tallies);
        for (const auto& [label, weight] : tallies) {
            scores.push_back({label, static_cast<Scalar>(weight)});
        }
    }
    std::erase_if(scores, [](const auto& entry) { return entry.probability == 0; });
    keep_first(scores, count, [](const auto& entry) { return std::tuple(-entry.probability, entry.label); });
    std::vector<ClassId> labels(scores.size());
    std::ranges::transform(scores, labels.begin(), &ClassProbability<Scalar>::label);
    return labels;
}

}  // namespace crowdsage::detail
