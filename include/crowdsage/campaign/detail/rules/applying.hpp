#pragma once

// Bringing a fit back into its campaign.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/refit_definitions.hpp>
#include <crowdsage/campaign/detail/rules/item_updater.hpp>
#include <crowdsage/campaign/detail/rules/refitting.hpp>
#include <crowdsage/campaign/detail/rules/stalling.hpp>
#include <crowdsage/confusion/transfer.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

template <class Scalar>
void check_own_fit(const CampaignState<Scalar>& state, const RefitOutput<Scalar>& fit) {
    const bool lacks_data = state.host.keep_records && fit.change.bytes.empty();
    if (!state.history.has(fit.change.evidence) || fit.plan.amounts.items > state.items.size() || lacks_data ||
        (fit.result && fit.result->posterior.classes() > state.evidence.classes())) {
        fail("the fit does not match this campaign; it must come from this campaign's begin_refit()");
    }
}

/// Refuses a fit that cannot be applied. Returns false for one that is void, or gets no further than the current model.
template <class Scalar>
bool check_refit(const CampaignState<Scalar>& state, const RefitOutput<Scalar>& fit) {
    const EncodedModel& change = fit.change;
    if (!fit.plan.needed || change.evidence.age < state.invalidated_at) {
        return false;
    }
    if (change.evidence.age < state.model_age) {
        fail("the fit saw the evidence up to record ", change.evidence.age,
             "; it must not be older than the current model, which saw it up to record ", state.model_age);
    }
    check_own_fit(state, fit);
    if (fit.plan.method != state.options.inference) {
        fail("the inference method has changed since the fit began; begin another");
    }
    if (fit.update) {  // A patch only fits the model that it was made for.
        return state.model && state.model_age == fit.plan.model_age && state.counters == fit.plan.counters;
    }
    const bool further = state.model_stops > 0 && (change.stops == 0 || change.stops > state.model_stops);
    const bool cleaner = change.stops == 0 && (state.counters.patched > 0 || state.counters.partial);
    return change.evidence.age > state.model_age || further || cleaner;
}

/// The largest change in the probability of any class that either lists, or in any group's part of the rest.
template <class Scalar>
double largest_difference(const DistributionView<Scalar>& a, const DistributionView<Scalar>& b) {
    Scalar largest = 0;
    auto left = a.listed();
    auto right = b.listed();
    while (!left.empty() || !right.empty()) {
        const ClassId label =
            std::min(left.empty() ? no_class : left[0].label, right.empty() ? no_class : right[0].label);
        const auto take = [label](auto& entries, const DistributionView<Scalar>& row) {
            if (entries.empty() || entries[0].label != label) {
                return row.rest_each();
            }
            return std::exchange(entries, entries.subspan(1))[0].probability;
        };
        largest = std::max(largest, std::abs(take(left, a) - take(right, b)));
    }
    const auto compare_rests = [&largest](const auto& parts, const auto& others) {
        for (const GroupRest<Scalar>& part : parts) {
            const auto other = std::ranges::find(others, part.group, &GroupRest<Scalar>::group);
            largest = std::max(largest, std::abs(part.probability - (other != others.end() ? other->probability : 0)));
        }
    };
    compare_rests(a.group_rests(), b.group_rests());
    compare_rests(b.group_rests(), a.group_rests());
    return largest;
}

/// Stores a fit's posterior for an item and acts on it, unless it has moved little and changes no label or status. So
/// a refit's record, and the time for which it holds the host's lock, are in proportion to what the refit found.
template <class Scalar>
void take_posterior(ItemUpdater<Scalar>& updater, ItemId item, DistributionView<Scalar> fitted,
                    RecheckReachable recheck, Hysteresis hysteresis) {
    constexpr double resolution = 1e-3;
    const CampaignState<Scalar>& state = updater.state();
    ItemDistribution<Scalar> cut;
    if (fitted.listed().size() > kept_classes || state.class_map.has_any(fitted)) {
        cut = shortened(state, item, fitted);
        fitted = cut.view(fitted.classes());
    }
    const ItemStanding standing = Judge<Scalar>(state, item, state[item].standing, recheck, hysteresis)(fitted);
    const DistributionView<Scalar> kept = state.posterior[item];
    const auto passes = [&](const auto& row) {
        return row.top().probability >= static_cast<Scalar>(state.options.threshold);
    };
    if (standing != state[item].standing || largest_difference(fitted, kept) > resolution ||
        fitted.top().label != kept.top().label || passes(fitted) != passes(kept)) {
        updater.journal().put(SetPosterior<Scalar>{item_distribution(item, fitted)});
        updater.move(item, standing);
    }
}

/// Updates one item from a fit whose model the campaign has by now.
template <class Scalar>
void take_item(ItemUpdater<Scalar>& updater, const RefitOutput<Scalar>& fit, ItemId item, bool lost_votes = false) {
    const CampaignState<Scalar>& state = updater.state();
    const bool had_evidence = state.has_evidence(item);
    take_learned_prior(updater.journal(), fit.learned, item);
    if (lost_votes || (had_evidence && !state.has_evidence(item))) {
        updater.rescore({&item, 1}, Hysteresis::off);
        return;
    }
    if (state[item].standing.status == ItemStatus::known || !state.has_evidence(item)) {
        return;
    }
    // A full fit judges each item by its evidence alone, whatever was said of it before.
    const auto hysteresis = fit.result ? Hysteresis::off : Hysteresis::on;
    const auto recheck =
        fit.result || state[item].age > fit.plan.model_age ? RecheckReachable::yes : RecheckReachable::no;
    if (state[item].age <= fit.change.evidence.age) {
        take_posterior(updater, item, fit.posterior(item), recheck, hysteresis);
    } else if (state.model) {  // Without a model, the posterior that the item has is the latest word.
        take_posterior(updater, item, score_item(state, item).view(state.evidence.classes()), recheck, hysteresis);
    }
}

/// Puts what follows a fit's model: the counters, and after a full fit how far skills transfer within groups.
template <class Scalar>
void put_counters(Journal<Scalar>& journal, const RefitOutput<Scalar>& fit, const RefitCounters& counters) {
    journal.put(SetRefitCounters{counters});
    if (fit.result && journal.state().taxonomy().groups() > 0) {
        journal.put(SetTransfer{fit_transfer(journal.state().skills)});
    }
}

/// Whether the campaign has this fit's model, and nothing has overtaken it since the last step.
template <class Scalar>
bool is_under_way(const CampaignState<Scalar>& state, const RefitOutput<Scalar>& fit) {
    if (!fit.result || state.model_age != fit.change.evidence.age || state.invalidated_at > state.model_age ||
        state.counters != fit.counters.half_applied() || fit.plan.method != state.options.inference) {
        return false;
    }
    check_own_fit(state, fit);
    return true;
}

/// Puts the next piece of a full fit's model, if the model is too large for one step. Returns whether it did.
template <class Scalar>
bool put_model_piece(Journal<Scalar>& journal, const RefitOutput<Scalar>& fit, ApplySteps& steps) {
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

/// Runs and applies a full fit within a call that has begun to put changes. The list of items is in rising order.
template <class Scalar>
void refit_within(ItemUpdater<Scalar>& updater, std::size_t threads,
                  std::span<const ItemId> items_that_lost_votes = {}) {
    const CampaignState<Scalar>& state = updater.state();
    RefitPlan<Scalar> plan = plan_refit(state, /*full=*/true);
    plan.keep_records = false;
    if (plan.needed) {
        const RefitOutput<Scalar> fit = run_refit(plan, &state.evidence, {.threads = threads});
        updater.journal().put(model_change(fit), fit.model());
        put_counters(updater.journal(), fit, fit.counters);
        for (std::uint32_t id = 0; id < state.items.size(); ++id) {
            take_item(updater, fit, ItemId{id}, std::ranges::binary_search(items_that_lost_votes, ItemId{id}));
        }
    }
}

}  // namespace detail

// An incremental fit takes a single step. The last step stalls items even if the fit is skipped.
template <std::floating_point Scalar>
Update Campaign<Scalar>::apply(const Refit<Scalar>& fit, double now, ApplySteps& steps) {
    const detail::RefitOutput<Scalar>& output = *fit.fitted_;
    const std::size_t all_items = sizes().items;
    detail::check_time("now", now);
    detail::check_range("the items of a step", steps.items, 1, max_count);
    detail::check_range("the next item", steps.next, 0, all_items);
    detail::ItemUpdater updater(*journal_, now);
    const bool first = steps.next == 0;
    const bool overtaken = steps.pieces > 0 && output.change.evidence.age < state().model_age;
    const bool applies =
        first ? !overtaken && detail::check_refit(state(), output) : detail::is_under_way(state(), output);
    if (applies && first && detail::put_model_piece(*journal_, output, steps)) {
        return updater.commit();
    }
    const std::size_t begin = steps.next;
    steps.next = applies && output.result ? std::min(begin + steps.items, all_items) : all_items;
    steps.finished = steps.next == all_items;
    if (applies && first) {
        journal_->put(output.change, output.model());
        detail::put_counters(*journal_, output, steps.finished ? output.counters : output.counters.half_applied());
    } else if (applies && steps.finished) {
        journal_->put(detail::SetRefitCounters{output.counters});
    }
    if (applies && output.update) {
        std::vector<ItemId> touched;
        std::ranges::set_union(output.update->items, detail::sorted_changed_items(state()),
                               std::back_inserter(touched));
        for (const ItemId id : touched) {
            detail::take_item(updater, output, id);
        }
    } else if (applies) {
        for (std::size_t id = begin; id < steps.next; ++id) {
            detail::take_item(updater, output, static_cast<ItemId>(id));
        }
    }
    if (steps.finished) {
        updater.stall(detail::stalled_items(*journal_, now));
    }
    return updater.commit();
}

}  // namespace crowdsage
