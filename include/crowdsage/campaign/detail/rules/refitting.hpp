#pragma once

// Which refit a campaign needs: none, an incremental one or a full one.

#include <algorithm>
#include <crowdsage/campaign/detail/refit_steps.hpp>
#include <crowdsage/campaign/detail/rules/learning.hpp>
#include <crowdsage/campaign/detail/rules/scoring.hpp>
#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/inference/detail/pooled/model/quiz_records.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// The items whose evidence has changed since the model saw it.
template <class Scalar>
[[nodiscard]] std::vector<ItemId> changed_items(const CampaignState<Scalar>& state) {
    std::vector<ItemId> changed = state.fresh;
    std::ranges::sort(changed);
    return changed;
}

template <class Scalar>
[[nodiscard]] pooled::Excerpt<Scalar> excerpt_of(const CampaignState<Scalar>& state, std::span<const ItemId> items) {
    pooled::Excerpt<Scalar> excerpt;
    std::vector<Vote> scratch;
    for (const ItemId item : items) {
        with_evidence(state, item, state.votes(item, scratch), [&](const ItemEvidence<Scalar>& given) {
            excerpt.push_back(item, given, state.evidence.known_taxon(item).label());
        });
    }
    return excerpt;
}

/// Only a full fit moves the parameters. It is due when any kind of evidence has grown by half, and otherwise once the
/// incremental refits have done a tenth of its work, so that full fits cost a constant amount for each new answer.
[[nodiscard]] inline bool full_fit_due(const Upkeep& upkeep, const Amounts& now, std::size_t new_work) noexcept {
    constexpr std::uint64_t tiny_campaign = 2000;  // A full fit of fewer items and answers costs next to nothing.
    constexpr std::uint64_t too_few = 20;          // So few more of one kind move no parameter.
    const Amounts& then = upkeep.fitted;
    const auto grown = [&](std::uint64_t Amounts::*kind) { return now.*kind >= then.*kind + then.*kind / 2 + too_few; };
    const std::uint64_t size = then.items + then.votes + then.quiz_answers;
    return size < tiny_campaign || grown(&Amounts::votes) || grown(&Amounts::quiz_answers) || grown(&Amounts::known) ||
           10 * (upkeep.patched + new_work) >= size;
}

/// They are scored again whenever one part in this many of the items has been patched.
inline constexpr std::size_t close_call_steps = 200;

/// The items whose two likeliest classes are nearly level.
template <class Scalar>
[[nodiscard]] std::vector<ItemId> close_calls(const CampaignState<Scalar>& state) {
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
                                                                              const Amounts& now) {
    if (state.model_stops > 0 || !state.model->takes_patches(Unchecked{}, state.taxonomy())) {
        return nullptr;
    }
    const auto voted = std::ranges::count_if(state.fresh, [&](ItemId item) { return state[item].voters > 0; });
    const std::size_t work = static_cast<std::size_t>(voted) + now.quiz_answers - state.upkeep.quiz_answers;
    if (full_fit_due(state.upkeep, now, work)) {
        return nullptr;
    }
    pooled::Changes<Scalar> changes{state.evidence.sizes(), excerpt_of(state, changed_items(state))};
    pooled::append_quiz_records(state.evidence, state.upkeep.quiz_answers, changes.quizzes);
    // Each patch moves the classes' counts a little, and that decides close calls on items that it does not touch.
    const std::size_t step = now.items / close_call_steps + 1;
    const bool is_due = (state.upkeep.patched + work) / step > state.upkeep.patched / step;
    std::vector<ItemId> others = is_due ? close_calls(state) : std::vector<ItemId>();
    for (const AnnotatorId account : pooled::grown_accounts(*state.model, changes)) {
        std::ranges::copy_if(state[account].seen.to_vector(), std::back_inserter(others),
                             [&](ItemId item) { return !state.vote(item, account).empty(); });
    }
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
    std::erase_if(others, [&](ItemId item) { return state[item].age > state.model_age; });
    changes.also_scored = excerpt_of(state, others);
    return std::make_shared<pooled::Changes<Scalar>>(std::move(changes));
}

template <class Scalar>
RefitOrder<Scalar> order_refit(const CampaignState<Scalar>& state, bool afresh) {
    afresh = afresh || state.upkeep == state.upkeep.half_applied();
    const EvidenceMark& evidence = state.lineage.latest();
    const bool fresh = evidence.age > state.model_age;
    const bool unfinished = state.model_stops > 0 || (afresh && (state.upkeep.patched > 0 || state.upkeep.partial));
    RefitOrder<Scalar> order{.method = state.options.inference,
                             .fixed = state.options.fixed,
                             .evidence = evidence,
                             .amounts = {state.items.size(), state.all_votes, state.evidence.quiz_answers(),
                                         state.counts[static_cast<std::size_t>(ItemStatus::known)]},
                             .stops = fresh ? 0 : state.model_stops,
                             .model_age = state.model_age,
                             .upkeep = state.upkeep,
                             .needed = (fresh || unfinished) && state.evidence.classes() > 0 && !state.items.empty(),
                             .keep_records = state.host.keep_records};
    if (order.needed && state.learning.age > 0) {
        order.learning = std::make_shared<const LearningOrder<Scalar>>(order_learning(state));
    }
    if (order.needed && state.model && !afresh && std::max(state.revised, state.learning.age) <= state.model_age) {
        order.start = state.model;
        order.changes = changes_to_patch(state, order.amounts);
    }
    return order;
}

}  // namespace crowdsage::detail
