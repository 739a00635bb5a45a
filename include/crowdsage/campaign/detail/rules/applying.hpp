#pragma once

// Bringing a fit back into its campaign.

#include <algorithm>
#include <crowdsage/campaign/detail/refit_definitions.hpp>
#include <crowdsage/campaign/detail/rules/keeping.hpp>
#include <crowdsage/campaign/detail/rules/refitting.hpp>
#include <crowdsage/campaign/detail/rules/scoring.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <crowdsage/campaign/detail/rules/stalling.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/confusion/transfer.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
void check_own_fit(const CampaignState<Scalar>& state, const Fitted<Scalar>& fit) {
    const bool lacks_data = state.host.keep_records && fit.change.bytes.empty();
    if (!state.lineage.has(fit.change.evidence) || fit.order.amounts.items > state.items.size() || lacks_data ||
        (fit.result && fit.result->posterior.classes() > state.evidence.classes())) {
        fail("the fit does not match this campaign; it must come from this campaign's begin_refit()");
    }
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
    check_own_fit(state, fit);
    if (fit.order.method != state.options.inference) {
        fail("the inference method has changed since the fit began; begin another");
    }
    if (fit.update) {  // It only fits the model that it was made for.
        return state.model && state.model_age == fit.order.model_age && state.upkeep == fit.order.upkeep;
    }
    const bool further = state.model_stops > 0 && (change.stops == 0 || change.stops > state.model_stops);
    const bool cleaner = change.stops == 0 && (state.upkeep.patched > 0 || state.upkeep.partial);
    return change.evidence.age > state.model_age || further || cleaner;
}

/// A posterior that moves little, and changes no label or status, stays. That keeps a refit's record, and the time for
/// which it holds the host's lock, in proportion to what it found.
template <class Scalar>
void take_posterior(Settling<Scalar>& settling, ItemId item, DistributionView<Scalar> fitted, Hope hope,
                    Memory memory) {
    constexpr double resolution = 1e-3;
    const CampaignState<Scalar>& state = settling.state();
    ItemDistribution<Scalar> cut;
    if (fitted.listed().size() > kept_classes || state.heirs.has_any(fitted)) {
        cut = shortened(state, item, fitted);
        fitted = cut.view(fitted.classes());
    }
    const ItemStanding standing = Judge<Scalar>(state, item, state[item].standing, hope, memory)(fitted);
    const DistributionView<Scalar> kept = state.posterior[item];
    const auto passes = [&](const auto& row) {
        return row.top().probability >= static_cast<Scalar>(state.options.threshold);
    };
    if (standing != state[item].standing || largest_difference(fitted, kept) > resolution ||
        fitted.top().label != kept.top().label || passes(fitted) != passes(kept)) {
        settling.journal().put(SetPosterior<Scalar>{item_distribution(item, fitted)});
        settling.move(item, standing);
    }
}

/// Call it once the fit's model is put.
template <class Scalar>
void put_upkeep(Journal<Scalar>& journal, const Fitted<Scalar>& fit, const Upkeep& upkeep) {
    journal.put(SetUpkeep{upkeep});
    if (fit.result && journal.state().taxonomy().groups() > 0) {
        journal.put(SetTransfer{fit_transfer(journal.state().skills)});
    }
}

/// Then this updates the items from `begin`, which must be 0 for an incremental fit, up to `end`. `bereft` are those,
/// in rising order, that have just lost votes.
template <class Scalar>
void take_items(Settling<Scalar>& settling, const Fitted<Scalar>& fit, std::size_t begin, std::size_t end,
                std::span<const ItemId> bereft = {}) {
    const CampaignState<Scalar>& state = settling.state();
    std::size_t next = 0;  // Among the items of an update.
    std::vector<ItemId> items;
    if (fit.update) {
        std::ranges::set_union(fit.update->items, changed_items(state), std::back_inserter(items));
    }
    for (auto id = static_cast<std::uint32_t>(begin); !fit.update && id < end; ++id) {
        items.push_back(ItemId{id});
    }
    for (const ItemId item : items) {
        const bool updated = fit.update && next < fit.update->items.size() && fit.update->items[next] == item;
        next += updated ? 1 : 0;
        const bool was_informed = state.informed(item);
        take_learned_prior(settling.journal(), fit.learned, item);
        const bool is_bereft = !bereft.empty() && bereft.front() == item;
        if (is_bereft || (was_informed && !state.informed(item))) {
            bereft = bereft.subspan(is_bereft ? 1 : 0);
            settling.rescore({&item, 1}, Memory::dropped);
            continue;
        }
        const bool outdated = state[item].age > fit.change.evidence.age;
        if (state[item].standing.status == ItemStatus::known || !state.informed(item)) {
            continue;
        }
        // A full fit judges each item by its evidence alone, whatever was said of it before.
        const Memory memory = fit.result ? Memory::dropped : Memory::kept;
        const Hope hope = fit.result || state[item].age > fit.order.model_age ? Hope::weighed : Hope::as_it_was;
        if (!outdated) {
            take_posterior<Scalar>(
                settling, item,
                updated ? DistributionView<Scalar>(fit.update->posteriors[next - 1]) : fit.result->posterior[item],
                hope, memory);
        } else if (state.model) {  // Without a model, the posterior that it has is the latest word.
            take_posterior(settling, item, score_item(state, item).view(state.evidence.classes()), hope, memory);
        }
    }
}

/// Whether the campaign has this fit's model, and nothing has overtaken it since the last step.
template <class Scalar>
bool is_under_way(const CampaignState<Scalar>& state, const Fitted<Scalar>& fit) {
    if (!fit.result || state.model_age != fit.change.evidence.age || state.revised > state.model_age ||
        state.upkeep != fit.upkeep.half_applied() || fit.order.method != state.options.inference) {
        return false;
    }
    check_own_fit(state, fit);
    return true;
}

/// A full fit's model is written in steps too, if it is large. Puts its next piece, if one is left.
template <class Scalar>
bool put_model_piece(Journal<Scalar>& journal, const Fitted<Scalar>& fit, ApplySteps& steps) {
    constexpr std::size_t bytes_for_each_item = 1000;
    const RawBytes bytes = fit.change.bytes;
    const std::size_t size = steps.items * bytes_for_each_item;
    if (!fit.result || bytes.size() <= size || steps.pieces > journal.state().model_pieces.size() ||
        steps.pieces * size >= bytes.size()) {
        return false;
    }
    const RawBytes rest = bytes.subspan(steps.pieces * size);
    journal.put(AddModelPiece{steps.pieces++, rest.first(std::min(size, rest.size()))});
    return true;
}

/// Applies some of a fit, if it gets anywhere; an incremental one takes a single step. Either way, the last step sends
/// the items that the crowd has finished with to the experts.
template <class Scalar>
Update apply_refit_step(Journal<Scalar>& journal, const Fitted<Scalar>& fit, double now, ApplySteps& steps) {
    const CampaignState<Scalar>& state = journal.state();
    check_time("now", now);
    check_range("the items of a step", steps.items, 1, max_count);
    check_range("the next item", steps.next, 0, state.items.size());
    Settling settling(journal, now);
    const bool first = steps.next == 0;
    const bool overtaken = steps.pieces > 0 && fit.change.evidence.age < state.model_age;
    const bool applies = first ? !overtaken && check_refit(state, fit) : is_under_way(state, fit);
    if (applies && first && put_model_piece(journal, fit, steps)) {
        return settling.commit();
    }
    const std::size_t begin = steps.next;
    steps.next = applies && fit.result ? std::min(begin + steps.items, state.items.size()) : state.items.size();
    steps.finished = steps.next == state.items.size();
    if (applies && first) {
        journal.put(fit.change, fit.model());
        put_upkeep(journal, fit, steps.finished ? fit.upkeep : fit.upkeep.half_applied());
    } else if (applies && steps.finished) {
        journal.put(SetUpkeep{fit.upkeep});
    }
    if (applies) {
        take_items(settling, fit, begin, steps.next);
    }
    if (steps.finished) {
        settling.stall(stalled_items(journal, now));
    }
    return settling.commit();
}

template <class Scalar>
Update apply_refit(Journal<Scalar>& journal, const Fitted<Scalar>& fit, double now) {
    ApplySteps at_once{.items = max_count};
    return apply_refit_step(journal, fit, now, at_once);
}

/// A fit afresh, as part of a call that has begun to put changes.
template <class Scalar>
void refit_within(Settling<Scalar>& settling, std::size_t threads, std::span<const ItemId> bereft = {}) {
    RefitOrder<Scalar> order = order_refit(settling.state(), /*afresh=*/true);
    order.keep_records = false;
    if (order.needed) {
        const Fitted<Scalar> fit = run_refit(settling.state().evidence, order, {.threads = threads});
        settling.journal().put(model_change(fit), fit.model());
        put_upkeep(settling.journal(), fit, fit.upkeep);
        take_items(settling, fit, 0, settling.state().items.size(), bereft);
    }
}

}  // namespace crowdsage::detail
