#pragma once

// Which refit a campaign needs: none, an incremental one or a full one.

#include <algorithm>
#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/features.hpp>
#include <crowdsage/campaign/detail/rules/scoring.hpp>
#include <crowdsage/inference/detail/pooled/model/quiz_records.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

/// The items whose evidence has changed since the model saw it, in rising order.
template <class Scalar>
[[nodiscard]] std::vector<ItemId> sorted_changed_items(const CampaignState<Scalar>& state) {
    std::vector<ItemId> changed = state.changed_items;
    std::ranges::sort(changed);
    return changed;
}

template <class Scalar>
[[nodiscard]] pooled::Excerpt<Scalar> excerpt_of(const CampaignState<Scalar>& state, std::span<const ItemId> items) {
    pooled::Excerpt<Scalar> excerpt;
    std::vector<Vote> scratch;
    for (const ItemId item : items) {
        with_evidence(state, item, state.votes(item).for_classes(scratch), [&](const ItemEvidence<Scalar>& given) {
            excerpt.push_back(item, given, state.evidence.known_taxon(item).label());
        });
    }
    return excerpt;
}

/// Only a full fit moves the parameters. It is due when any kind of evidence has grown by half, and otherwise once the
/// incremental refits have done a tenth of its work, so that full fits cost a constant amount for each new answer.
[[nodiscard]] inline bool full_fit_due(const RefitCounters& counters, const EvidenceCounts& now,
                                       std::size_t new_work) noexcept {
    constexpr std::uint64_t tiny_campaign = 2000;  // A full fit of fewer items and answers costs next to nothing.
    constexpr std::uint64_t too_few = 20;          // So few more of one kind move no parameter.
    const EvidenceCounts& then = counters.fitted;
    const auto grown = [&](std::uint64_t EvidenceCounts::*kind) {
        return now.*kind >= then.*kind + then.*kind / 2 + too_few;
    };
    const std::uint64_t size = then.items + then.votes + then.quiz_answers;
    return size < tiny_campaign || grown(&EvidenceCounts::votes) || grown(&EvidenceCounts::quiz_answers) ||
           grown(&EvidenceCounts::known) || 10 * (counters.patched + new_work) >= size;
}

/// Near ties are scored again after every 0.5% of the items has been patched.
inline constexpr std::size_t near_tie_steps = 200;

/// The items whose two likeliest classes are nearly level.
template <class Scalar>
[[nodiscard]] std::vector<ItemId> near_ties(const CampaignState<Scalar>& state) {
    constexpr Scalar nearly = 0.9375;
    std::vector<ItemId> close;
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        Scalar first = 0;
        Scalar second = 0;
        for (const auto& entry : state.posterior[ItemId{id}].listed()) {
            second = std::max(second, std::min(first, entry.probability));
            first = std::max(first, entry.probability);
        }
        if (second > nearly * first) {
            close.push_back(ItemId{id});
        }
    }
    return close;
}

/// What an incremental refit has to take in, or null if it has to be a full one.
template <class Scalar>
[[nodiscard]] std::shared_ptr<const pooled::Changes<Scalar>> changes_to_patch(const CampaignState<Scalar>& state,
                                                                              const EvidenceCounts& now) {
    if (state.model_stops > 0 || !pooled::SharedModel::of(*state.model).takes_patches(state.taxonomy())) {
        return nullptr;
    }
    const auto voted = std::ranges::count_if(state.changed_items, [&](ItemId item) { return state[item].voters > 0; });
    const std::size_t work = static_cast<std::size_t>(voted) + now.quiz_answers - state.counters.quiz_answers;
    if (full_fit_due(state.counters, now, work)) {
        return nullptr;
    }
    pooled::Changes<Scalar> changes{state.evidence.sizes(), excerpt_of(state, sorted_changed_items(state))};
    pooled::append_quiz_records(state.evidence, state.counters.quiz_answers, changes.quizzes);
    // Each patch moves the classes' counts a little, and that decides near ties on items that it does not touch.
    const std::size_t step = now.items / near_tie_steps + 1;
    const bool is_due = (state.counters.patched + work) / step > state.counters.patched / step;
    std::vector<ItemId> others = is_due ? near_ties(state) : std::vector<ItemId>();
    for (const AnnotatorId account : pooled::grown_accounts(*state.model, changes)) {
        std::ranges::copy_if(state[account].seen.to_vector(), std::back_inserter(others),
                             [&](ItemId item) { return !state.votes(item).of(account).empty(); });
    }
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
    std::erase_if(others, [&](ItemId item) { return state[item].age > state.model_age; });
    changes.also_scored = excerpt_of(state, others);
    return std::make_shared<pooled::Changes<Scalar>>(std::move(changes));
}

/// `full` rules out an incremental refit.
template <class Scalar>
RefitPlan<Scalar> plan_refit(const CampaignState<Scalar>& state, bool full) {
    const RefitCounters& counters = state.counters;
    full = full || counters == counters.half_applied();
    const EvidenceMark& evidence = state.history.latest();
    const bool has_news = evidence.age > state.model_age;
    const bool can_fit = state.evidence.classes() > 0 && !state.items.empty();
    const bool outdated = can_fit && (has_news || state.model_stops > 0);
    const bool full_fit_needed = outdated || (can_fit && (counters.patched > 0 || counters.partial));
    RefitPlan<Scalar> plan{
        .method = state.options.inference,
        .fixed = state.options.fixed,
        .evidence = evidence,
        .amounts = {state.items.size(), state.all_votes, state.evidence.quiz_answers(), state.counts.known},
        .stops = has_news ? 0 : state.model_stops,
        .model_age = state.model_age,
        .counters = counters,
        .needed = full ? full_fit_needed : outdated,
        .full_fit_needed = full_fit_needed,
        .keep_records = state.host.keep_records};
    if (plan.needed && state.model && !full && std::max(state.invalidated_at, state.learning.age) <= state.model_age) {
        plan.changes = changes_to_patch(state, plan.amounts);
    }
    if (plan.changes) {
        plan.start = state.model;
    } else if (plan.needed && state.learning.age > 0) {
        plan.learning = std::make_shared<const LearningInput<Scalar>>(learning_input(state));
    }
    return plan;
}

}  // namespace detail

template <std::floating_point Scalar>
RefitJob<Scalar> Campaign<Scalar>::begin_refit() const {
    return {detail::plan_refit(state(), /*full=*/false), evidence()};
}

template <std::floating_point Scalar>
RefitJob<Scalar> Campaign<Scalar>::begin_full_refit() const {
    return {detail::plan_refit(state(), /*full=*/true), evidence()};
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::refit(double now, const RefitOptions& options) {
    detail::check_time("now", now);
    return apply(Refit<Scalar>(detail::plan_refit(state(), !options.warm), &evidence(), options), now);
}

}  // namespace crowdsage
