#pragma once

// The changes to items' probabilities and standings, and to the audit.

#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <optional>

namespace crowdsage::detail {

template <class Scalar>
[[nodiscard]] DistributionView<Scalar> checked_row(const CampaignState<Scalar>& state,
                                                   const ItemDistribution<Scalar>& row) {
    for (const auto& entry : row.listed) {
        check_id("class", entry.label, state.evidence.classes());
    }
    for (const auto& part : row.group_rests) {
        check_id("group", part.group, state.taxonomy().groups());
    }
    return row.view(state.evidence.classes());
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetPrior<Scalar>& change) {
    state.edit_evidence(change.row.item, change.row.listed);
    if (!state.learning.features[index(change.row.item)].empty()) {
        state.edit_learning();
    }
    if (state.learning.has_learned(change.row.item)) {
        state.learning.learned[index(change.row.item)] = false;
    }
    if (change.row.listed.empty()) {
        state.evidence.set_prior(change.row.item, {});
    } else {
        state.evidence.set_prior(change.row.item, checked_row(state, change.row));
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetCalibrated& change) {
    state.edit_evidence(change.item, true);
    state.evidence.set_calibrated(change.item, true);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetPosterior<Scalar>& change) {
    state.edit(change.row.item);
    if (state.evidence.classes() > 0) {
        state.posterior.set(change.row.item, checked_row(state, change.row));
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetStanding& change) {
    ItemState& item = state.edit(change.item);
    ItemStanding& standing = item.standing;
    const bool known = change.to.status == ItemStatus::known;
    check_range("status", static_cast<int>(change.to.status), 0, static_cast<int>(ItemStatus::removed));
    if (change.to.group != no_group) {
        check_group("the validated group", change.to.group, state.taxonomy());
    }
    const bool by_expert = state.settled_by_expert(change.item);
    if (known || state.evidence.known(change.item)) {
        state.evidence.set_known(change.item, known ? std::optional(change.to.label) : std::nullopt);
        state.edit_evidence(change.item, known, change.to.label);
    }
    if ((by_expert && change.to.status != standing.status) ||
        (!standing.credited().empty() && change.to.credited().empty())) {
        state.vote_store.lock_answers(change.item, item, by_expert);
    }
    count_item(state.counts, standing, -1);
    standing = change.to;
    count_item(state.counts, standing);
    state.waiting.erase(change.item);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetWaiting& change) {
    check_id("item", change.item, state.items.size());
    if (change.waiting) {
        state.waiting[change.item] = change.since;
    } else {
        state.waiting.erase(change.item);
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetKnownGroup& change) {
    if (state.settled_by_expert(change.item)) {
        state.vote_store.lock_answers(change.item, state.edit(change.item), /*by_expert=*/true);
    }
    state.evidence.set_known_taxon(change.item, change.group);
    state.edit_evidence(change.item, change.group);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetClaim& change) {
    check_id("item", change.item, state.items.size());
    if (change.group != no_group) {
        check_group("the validated group", change.group, state.taxonomy());
        state.claims[change.item] = change.group;
    } else if (change.label != no_class) {
        state.claims[change.item] = change.label;
    } else {
        state.claims.erase(change.item);
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetVerdict& change) {
    check_id("item", change.item, state.items.size());
    if (change.group != no_group) {
        check_group("the expert's group", change.group, state.taxonomy());
    }
    state.verdicts[change.item] = change.group != no_group ? Taxon(change.group) : Taxon(change.label);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetEarlierVoters& change) {
    state.edit(change.item).earlier_voters = change.voters;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetPriority& change) {
    check_range("priority", std::size_t{change.priority}, 0, max_priority);
    state.edit(change.item).priority = change.priority;
}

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
    // The row's groups are not checked, since a snapshot may come after the taxonomy has lost some.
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
