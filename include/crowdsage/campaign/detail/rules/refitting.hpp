#pragma once

// Taking a campaign's evidence for a fit, and bringing the fit back.

#include <algorithm>
#include <crowdsage/campaign/detail/refit_definitions.hpp>
#include <crowdsage/campaign/detail/rules/keeping.hpp>
#include <crowdsage/campaign/detail/rules/scoring.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <crowdsage/campaign/detail/rules/stalling.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/confusion/transfer.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// The items whose evidence has changed since the model saw it.
template <class Scalar>
[[nodiscard]] std::vector<ItemId> changed_items(const CampaignState<Scalar>& state) {
    std::vector<ItemId> changed;
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        if (state.items[id].age > state.model_age) {
            changed.push_back(ItemId{id});
        }
    }
    return changed;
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

/// What an incremental refit has to take in, or nothing if it has to be a full one.
template <class Scalar>
[[nodiscard]] std::optional<pooled::Changes> changes_to_patch(const CampaignState<Scalar>& state, const Amounts& now) {
    if (state.model_stops > 0 || !state.model->takes_patches(Unchecked{}, state.taxonomy())) {
        return std::nullopt;
    }
    pooled::Changes changes{changed_items(state), state.upkeep.quiz_answers};
    const auto voted = std::ranges::count_if(changes.items, [&](ItemId item) { return state[item].voters > 0; });
    const std::size_t work = static_cast<std::size_t>(voted) + now.quiz_answers - state.upkeep.quiz_answers;
    if (full_fit_due(state.upkeep, now, work)) {
        return std::nullopt;
    }
    // Each patch moves the classes' counts a little, and that decides close calls on items that it does not touch.
    const std::size_t step = now.items / close_call_steps + 1;
    if ((state.upkeep.patched + work) / step > state.upkeep.patched / step) {
        changes.also_scored = close_calls(state);
    }
    return changes;
}

template <class Scalar>
RefitOrder<Scalar> order_refit(const CampaignState<Scalar>& state, bool afresh) {
    const EvidenceMark& evidence = state.lineage.latest();
    const bool fresh = evidence.age > state.model_age;
    const bool unfinished = state.model_stops > 0 || (afresh && (state.upkeep.patched > 0 || state.upkeep.warm));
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
    if (order.needed && state.model && !afresh && state.revised <= state.model_age) {
        order.start = state.model;
        order.changes = changes_to_patch(state, order.amounts);
    }
    return order;
}

/// Refuses a fit that cannot be applied. Returns false for one that is void, or gets no further than the current model.
template <class Scalar>
bool check_refit(const CampaignState<Scalar>& state, const Fitted<Scalar>& fit) {
    const EncodedModel& change = fit.change;
    if (!fit.order.needed || change.evidence.age < state.revised) {
        return false;
    }
    if (change.evidence.age < state.model_age) {
        fail("the fit saw the evidence up to record ", change.evidence.age,
             "; it must not be older than the current model, which saw it up to record ", state.model_age);
    }
    const bool lacks_data = state.host.keep_records && change.bytes.empty();
    if (!state.lineage.has(change.evidence) || fit.order.amounts.items > state.items.size() || lacks_data ||
        (fit.result && fit.result->posterior.classes() > state.evidence.classes())) {
        fail("the fit does not match this campaign; it must come from this campaign's begin_refit()");
    }
    if (fit.order.method != state.options.inference) {
        fail("the inference method has changed since the fit began; begin another");
    }
    if (fit.update) {  // It only fits the model that it was made for.
        return state.model && state.model_age == fit.order.model_age && state.upkeep == fit.order.upkeep;
    }
    const bool further = state.model_stops > 0 && (change.stops == 0 || change.stops > state.model_stops);
    const bool cleaner = !fit.upkeep.warm && change.stops == 0 && (state.upkeep.patched > 0 || state.upkeep.warm);
    return change.evidence.age > state.model_age || further || cleaner;
}

/// A posterior that moves little, and changes no label or status, stays. That keeps a refit's record, and the time for
/// which it holds the host's lock, in proportion to what it found.
template <class Scalar>
void take_posterior(Settling<Scalar>& settling, ItemId item, DistributionView<Scalar> fitted) {
    constexpr double resolution = 1e-3;
    const CampaignState<Scalar>& state = settling.state();
    ItemDistribution<Scalar> cut;
    if (fitted.listed().size() > kept_classes || state.heirs.has_any(fitted)) {
        cut = shortened(state, item, fitted);
        fitted = cut.view(fitted.classes());
    }
    if (largest_difference(fitted, state.posterior[item]) > resolution ||
        fitted.top().label != state.posterior[item].top().label || judge(state, item, fitted) != state[item].standing) {
        settling.update(item_distribution(item, fitted));
    }
}

/// Call it once the fit's model is put. `bereft` are the items, in rising order, that have just lost votes.
template <class Scalar>
void take_fit(Settling<Scalar>& settling, const Fitted<Scalar>& fit, std::span<const ItemId> bereft = {}) {
    const CampaignState<Scalar>& state = settling.state();
    settling.journal().put(SetUpkeep{fit.upkeep});
    if (fit.result && state.taxonomy().groups() > 0) {
        settling.journal().put(SetTransfer{fit_transfer(state.skills)});
    }
    std::size_t next = 0;  // Among the items of an update.
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        const ItemId item{id};
        const bool updated = fit.update && next < fit.update->items.size() && fit.update->items[next] == item;
        next += updated ? 1 : 0;
        if (!bereft.empty() && bereft.front() == item) {
            settling.rescore(std::exchange(bereft, bereft.subspan(1)).first(1), Memory::dropped);
            continue;
        }
        const bool outdated = state.items[id].age > fit.change.evidence.age;
        if ((fit.update && !updated && !outdated) || state[item].standing.status == ItemStatus::known ||
            !state.informed(item)) {
            continue;
        }
        if (!outdated && updated) {
            take_posterior<Scalar>(settling, item, fit.update->posteriors[next - 1]);
        } else if (!outdated) {
            take_posterior(settling, item, fit.result->posterior[item]);
        } else if (state.model) {  // Without a model, the posterior that it has is the latest word.
            settling.update(score_item(state, item));
        }
        if (state[item].age > fit.order.model_age && state[item].standing.status == ItemStatus::open) {
            settling.review(item, Hope::weighed);
        }
    }
}

/// Applies a fit if it gets anywhere. Either way, it sends the items that the crowd has finished with to the experts.
template <class Scalar>
Update apply_refit(Journal<Scalar>& journal, const Fitted<Scalar>& fit, double now) {
    check_time("now", now);
    Settling settling(journal, now);
    if (check_refit(journal.state(), fit)) {
        journal.put(fit.change, fit.model());
        take_fit(settling, fit);
    }
    settling.stall(stalled_items(journal, now));
    return settling.commit();
}

/// A fit afresh, as part of a call that has begun to put changes.
template <class Scalar>
void refit_within(Settling<Scalar>& settling, std::size_t threads, std::span<const ItemId> bereft = {}) {
    RefitOrder<Scalar> order = order_refit(settling.state(), /*afresh=*/true);
    order.keep_records = false;
    if (order.needed) {
        const Fitted<Scalar> fit = run_refit(settling.state().evidence, order, {.threads = threads});
        settling.journal().put(model_change(fit), fit.model());
        take_fit(settling, fit, bereft);
    }
}

}  // namespace crowdsage::detail
