#pragma once

// The changes to a campaign's audit.

#include <crowdsage/campaign/detail/state/apply/items.hpp>

namespace crowdsage::detail {

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const StartAudit& change) {
    check_range("the number of audited items", change.items, 0, state.items.size());
    state.audit = {{change.items, state.evidence.classes()}};
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetAudited<Scalar>& change) {
    for (const auto& entry : change.row.listed) {
        check_id("class", entry.label, state.audit.blind.classes());
    }
    // Its groups are not checked, since a snapshot may come after the taxonomy has lost some.
    state.audit.blind.set(change.row.item, change.row.view(state.audit.blind.classes()));
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetAuditPrecision& change) {
    check_probability("the audit's precision", change.precision);
    state.audit.precision = change.precision;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const AddDrawn& change) {
    check_id("a drawn item", change.item, state.audit.blind.items());
    state.audit.drawn.push_back({change.item, change.chance});
}

}  // namespace crowdsage::detail
