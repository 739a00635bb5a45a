#pragma once

// Experts' labels, and what they say about the campaign's precision.

#include <crowdsage/campaign/detail/rules/inheriting.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/core/beta.hpp>

namespace crowdsage::detail {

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
    if (state.evidence.known_taxon(item) == taxon) {
        return {};
    }
    Settling settling(journal, now);
    if (taxon.is_class()) {
        if (selection == Selection::random && was.settled() && !state.settled_by_expert(item)) {
            journal.put(SetClaim::of(item, was.taxon()));
        }
        settling.set_known(item, taxon.label());
    } else {
        journal.put(SetClaim{item, no_class});
        settling.set_known_group(item, taxon.group());
    }
    return settling.commit();
}

template <class Scalar>
SpotChecks count_spot_checks(const CampaignState<Scalar>& state, double confidence) {
    const bool proper = confidence > 0 && confidence < 1;
    if (!proper) {
        fail("confidence is ", confidence, "; it must be above 0 and below 1");
    }
    SpotChecks checks{.checked = state.claims.size()};
    for (const auto& claim : state.claims) {
        checks.right += state.taxonomy().contains(claim.second, state.evidence.known_taxon(claim.first)) ? 1 : 0;
    }
    const Interval interval = clopper_pearson(checks.right, checks.checked, confidence);
    checks.low = interval.low;
    checks.high = interval.high;
    return checks;
}

}  // namespace crowdsage::detail
