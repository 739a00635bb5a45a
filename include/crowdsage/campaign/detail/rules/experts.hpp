#pragma once

// Experts' labels, and what they say about the campaign's precision.

#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/core/beta.hpp>
#include <optional>

namespace crowdsage::detail {

template <class Scalar>
Update set_expert_label(Journal<Scalar>& journal, ItemId item, std::optional<ClassId> label, double now,
                        Selection selection) {
    const CampaignState<Scalar>& state = journal.state();
    const ItemStanding was = state[item].standing;
    if (label) {
        check_id("label", *label, state.evidence.classes());
    }
    check_time("now", now);
    check_range("selection", static_cast<int>(selection), 0, static_cast<int>(Selection::random));
    if (state.evidence.known(item) == label) {
        return {};
    }
    Settling settling(journal, now);
    if (label) {
        if (selection == Selection::random && was.status == ItemStatus::validated) {
            journal.put(SetClaim{item, was.label});
        }
        settling.set_known(item, *label);
    } else {
        journal.put(SetClaim{item, no_class});
        settling.clear_known(item);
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
        checks.right += state.evidence.known(claim.first) == claim.second ? 1 : 0;
    }
    const Interval interval = clopper_pearson(checks.right, checks.checked, confidence);
    checks.low = interval.low;
    checks.high = interval.high;
    return checks;
}

}  // namespace crowdsage::detail
