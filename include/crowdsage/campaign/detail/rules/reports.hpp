#pragma once

// What a host reads to steer by: items, progress by class, the experts' queue, suggestions and the ranking.

#include <algorithm>
#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/taxon_probability.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

/// Keeps the `count` values with the lowest keys, in their order.
template <class Value, class Key>
void keep_first(std::vector<Value>& values, std::size_t count, const Key& key) {
    count = std::min(count, values.size());
    std::ranges::partial_sort(values, values.begin() + static_cast<std::ptrdiff_t>(count), {}, key);
    values.resize(count);
}

[[nodiscard]] inline AnnotatorStanding report_of(AnnotatorId id, const AnnotatorState& person, std::size_t rank) {
    return {id, person.expertise, person.points, rank, person.quiz_answers, person.votes, person.status};
}

}  // namespace detail

template <std::floating_point Scalar>
ItemCounts Campaign<Scalar>::counts() const noexcept {
    return state().counts;
}

template <std::floating_point Scalar>
ItemReport<Scalar> Campaign<Scalar>::item(ItemId id) const {
    const detail::ItemState& current = state()[id];
    const auto top = posteriors()[id].top();
    const bool audited = current.standing.audit == detail::VoteAudit::running;
    ItemReport<Scalar> report{
        id, current.standing.status, top.label, top.probability, audited, current.voters, current.leases.size()};
    report.priority = current.priority;
    if (taxonomy().groups() > 0 && !current.standing.taxon().empty()) {
        report.taxon = current.standing.taxon();
        report.taxon_probability = taxon_probability(posteriors()[id], taxonomy(), report.taxon);
    }
    return report;
}

template <std::floating_point Scalar>
std::vector<ItemId> Campaign<Scalar>::items(ItemStatus status) const {
    std::vector<ItemId> found;
    for (std::uint32_t id = 0; id < sizes().items; ++id) {
        if (state().items[id].standing.status == status) {
            found.push_back(ItemId{id});
        }
    }
    return found;
}

template <std::floating_point Scalar>
std::vector<ClassProgress> Campaign<Scalar>::class_progress(double now) const {
    detail::check_time("now", now);
    std::vector<ClassProgress> classes;
    for (std::uint32_t id = 0; id < sizes().classes; ++id) {
        const ClassId label{id};
        const auto qualified = std::ranges::count_if(skills().learners(label), [&](AnnotatorId learner) {
            return state().active(learner) && skills().skill(learner, label, now) >= options().min_success;
        });
        classes.push_back({label, {}, 0, state().examples[label].size(), static_cast<std::size_t>(qualified)});
    }
    for (std::uint32_t id = 0; id < sizes().items; ++id) {
        const detail::ItemStanding& standing = state().items[id].standing;
        const auto posterior = posteriors()[ItemId{id}];
        if (posterior.listed().empty()) {
            continue;
        }
        detail::count_item(classes[index(posterior.top().label)].items, standing);
        for (const auto& [label, probability] : posterior.listed()) {
            classes[index(label)].waiting += standing.settled() ? 0 : probability;
        }
    }
    return classes;
}

// Each further example teaches less, so a class's waiting items are shared among the examples that it would have.
template <std::floating_point Scalar>
std::vector<ClassProgress> Campaign<Scalar>::classes_needing_examples(std::size_t count, double now) const {
    std::vector<ClassProgress> classes = class_progress(now);
    std::erase_if(classes, [](const ClassProgress& each) { return each.waiting == 0; });
    detail::keep_first(classes, count, [](const ClassProgress& each) {
        return std::tuple(-each.waiting / static_cast<double>(each.examples + 1), each.label);
    });
    return classes;
}

template <std::floating_point Scalar>
std::vector<ExpertTask> Campaign<Scalar>::expert_queue(std::size_t count) const {
    std::vector<double> pictures(sizes().classes);  // By class: its examples and its experts' labels.
    for (const ClassId label : state().examples.teachable()) {
        pictures[index(label)] = static_cast<double>(state().examples[label].size());
    }
    const bool spent = options().budget > 0 && state().all_votes >= options().budget;
    std::vector<ExpertTask> queue;
    for (std::uint32_t id = 0; id < sizes().items; ++id) {
        const detail::ItemStanding& standing = state().items[id].standing;
        if (standing.status == ItemStatus::known) {
            ++pictures[index(standing.label)];
        } else if (standing.status == ItemStatus::needs_expert || (spent && standing.status == ItemStatus::open)) {
            queue.push_back({ItemId{id}});
        }
    }
    for (ExpertTask& task : queue) {
        const auto posterior = posteriors()[task.item];
        task.worth = 1 - posterior.top().probability;
        for (const auto& [label, probability] : posterior.listed()) {
            task.worth += probability / (1 + pictures[index(label)]);
        }
    }
    detail::keep_first(queue, count, [this](const ExpertTask& task) {
        return std::tuple(-int{state()[task.item].priority}, -task.worth, task.item);
    });
    return queue;
}

template <std::floating_point Scalar>
std::vector<ClassId> Campaign<Scalar>::suggestions(ItemId item, std::size_t count) const {
    const auto listed = evidence().priors()[item].listed();
    std::vector<ClassProbability<Scalar>> scores(listed.begin(), listed.end());
    if (scores.empty()) {
        std::vector<detail::ClassTally> tallies;
        detail::tally_votes(votes(item), tallies);
        for (const auto& [label, weight] : tallies) {
            scores.push_back({label, static_cast<Scalar>(weight)});
        }
    }
    std::erase_if(scores, [](const auto& entry) { return entry.probability == 0; });
    detail::keep_first(scores, count, [](const auto& entry) { return std::tuple(-entry.probability, entry.label); });
    std::vector<ClassId> labels(scores.size());
    std::ranges::transform(scores, labels.begin(), &ClassProbability<Scalar>::label);
    return labels;
}

template <std::floating_point Scalar>
AnnotatorStanding Campaign<Scalar>::annotator(AnnotatorId id) const {
    const detail::AnnotatorState& person = state()[id];
    const auto ahead = std::ranges::count_if(state().annotators, [&](const detail::AnnotatorState& other) {
        return other.points > person.points && other.status == AccountStatus::active;
    });
    return detail::report_of(id, person, static_cast<std::size_t>(ahead) + 1);
}

template <std::floating_point Scalar>
std::vector<AnnotatorStanding> Campaign<Scalar>::ranking(std::size_t count) const {
    std::vector<std::pair<std::uint64_t, AnnotatorId>> order;  // The points are inverted, so that the most come first.
    order.reserve(sizes().annotators);
    for (std::uint32_t id = 0; id < sizes().annotators; ++id) {
        if (const detail::AnnotatorState& person = state().annotators[id]; person.status == AccountStatus::active) {
            order.emplace_back(~person.points, AnnotatorId{id});
        }
    }
    detail::keep_first(order, count, std::identity());
    std::vector<AnnotatorStanding> leaders;
    for (const auto& entry : order) {
        const detail::AnnotatorState& person = state()[entry.second];
        const bool tied = !leaders.empty() && leaders.back().points == person.points;
        leaders.push_back(detail::report_of(entry.second, person, tied ? leaders.back().rank : leaders.size() + 1));
    }
    return leaders;
}

}  // namespace crowdsage
