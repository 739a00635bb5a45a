#pragma once

// Experts' labels, and what they say about the campaign's precision.

#include <crowdsage/campaign/detail/rules/inheriting.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/core/beta.hpp>

namespace crowdsage::detail {

/// Call it before an item loses its expert's label. A spot check of the item then stays counted as it was.
template <class Scalar>
void keep_verdict(Journal<Scalar>& journal, ItemId item) {
    const CampaignState<Scalar>& state = journal.state();
    if (state.claims.contains(item) && !state.evidence.known_taxon(item).empty()) {
        journal.put(SetVerdict::of(item, state.evidence.known_taxon(item)));
    }
}

/// A class has been checked.
template <class Scalar>
Update set_expert_taxon(Journal<Scalar>& journal, ItemId item, Taxon given, double now, Selection selection) {
    const CampaignState<Scalar>& state = journal.state();
    const ItemStanding was = state[item].standing;
    check_not_removed(state, item);
    if (given.is_group()) {
        check_group("the expert's group", given.group(), state.taxonomy());
    }
    const Taxon taxon = state.heirs.taxon(given);
    if (taxon.empty() && !given.empty()) {
        check_current(state, given.label());
    }
    check_time("now", now);
    check_range("selection", static_cast<int>(selection), 0, static_cast<int>(Selection::random));
    Settling settling(journal, now);
    if (selection == Selection::random && was.settled() && !state.settled_by_expert(item) &&
        !state.claims.contains(item)) {
        journal.put(SetClaim::of(item, was.taxon()));
    }
    if (state.evidence.known_taxon(item) == taxon) {
        return settling.commit();
    }
    if (taxon.empty()) {
        keep_verdict(journal, item);
    }
    taxon.is_class() ? settling.set_known(item, taxon.label()) : settling.set_known_group(item, taxon.group());
    return settling.commit();
}

template <class Scalar>
Update resume(Journal<Scalar>& journal, ItemId item, double now) {
    const CampaignState<Scalar>& state = journal.state();
    check_not_removed(state, item);
    check_time("now", now);
    ItemStanding standing = state[item].standing;
    if (standing.status != ItemStatus::needs_expert) {
        return {};
    }
    Settling settling(journal, now);
    journal.put(SetEarlierVoters{item, state[item].voters});
    standing.stalled = false;
    settling.move(item, Judge<Scalar>(state, item, standing)(state.posterior[item]));
    return settling.commit();
}

template <class Scalar>
SpotChecks count_spot_checks(const CampaignState<Scalar>& state, double confidence) {
    const bool proper = confidence > 0 && confidence < 1;
    if (!proper) {
        fail("confidence is ", confidence, "; it must be above 0 and below 1");
    }
    SpotChecks checks{.checked = state.claims.size()};
    for (const auto& [item, claimed] : state.claims) {
        Taxon verdict = state.evidence.known_taxon(item);
        if (verdict.empty() && state.verdicts.contains(item)) {
            verdict = state.verdicts.at(item);
        }
        if (!verdict.empty() && state.taxonomy().contains(claimed, verdict)) {
            ++checks.right;
        } else if (verdict.empty() || state.taxonomy().contains(verdict, claimed)) {
            ++checks.undecided;
        }
    }
    checks.low = clopper_pearson(checks.right, checks.checked, confidence).low;
    checks.high = clopper_pearson(checks.right + checks.undecided, checks.checked, confidence).high;
    return checks;
}

}  // namespace crowdsage::detail
