#pragma once

// A campaign's audit. Votes keep changing the order of the items, so it freezes their probabilities at its first round.

#include <crowdsage/audit/counts.hpp>
#include <crowdsage/audit/draw.hpp>
#include <crowdsage/campaign/detail/rules/inheriting.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// A row without the shares of groups, if the taxonomy no longer has one of those.
template <class Scalar>
[[nodiscard]] DistributionView<Scalar> with_current_groups(const CampaignState<Scalar>& state,
                                                           const DistributionView<Scalar>& row) {
    const auto is_gone = [&](const auto& part) { return index(part.group) >= state.taxonomy().groups(); };
    return std::ranges::any_of(row.group_rests(), is_gone)
               ? DistributionView<Scalar>(Unchecked{}, state.evidence.classes(), row.listed(), row.rest())
               : state.widened(row);
}

/// The frozen probabilities in terms of today's classes, for the first so many items. An item that has no frozen row
/// gets today's. So does every item while there is no audit.
template <class Scalar>
[[nodiscard]] DistributionTable<Scalar> blind_rows(const CampaignState<Scalar>& state, std::size_t items) {
    const std::size_t classes = state.evidence.classes();
    DistributionTable<Scalar> rows(items, classes);
    for (std::uint32_t id = 0; id < items && classes > 0; ++id) {
        const ItemId item{id};
        const auto row = id < state.audit.blind.items() ? state.audit.blind[item] : state.posterior[item];
        if (state.heirs.has_any(row)) {
            rows.set(item, inherited_prior(state, item, row).view(classes));
        } else {
            rows.set(item, with_current_groups(state, row));
        }
    }
    return rows;
}

template <class Scalar>
[[nodiscard]] Audit current_audit(const CampaignState<Scalar>& state) {
    const std::size_t items = state.audit.drawn.empty() ? state.items.size() : state.audit.blind.items();
    Audit audit = make_audit(blind_rows(state, items), state.posterior, state.evidence, state.audit.drawn);
    for (std::uint32_t id = 0; id < items; ++id) {
        audit.items[id].removed = state.removed(ItemId{id});
    }
    return audit;
}

template <class Scalar>
std::vector<DrawnItem> draw_round(Journal<Scalar>& journal, const AuditOptions& options) {
    const CampaignState<Scalar>& state = journal.state();
    if (options.precision && options.precision != state.audit.precision.value_or(*options.precision)) {
        fail("the audit is for the precision ", *state.audit.precision, "; end it before you draw for another");
    }
    Random random = state.random;
    std::vector<DrawnItem> drawn = draw_audit(current_audit(state), options, random);
    if (drawn.empty()) {
        return drawn;
    }
    journal.put(SetRandom{random.state()});
    if (state.audit.drawn.empty()) {
        journal.put(StartAudit{state.items.size()});
        for (std::uint32_t id = 0; id < state.items.size() && state.evidence.classes() > 0; ++id) {
            journal.put(SetAudited<Scalar>{item_distribution(ItemId{id}, state.posterior[ItemId{id}])});
        }
    }
    if (options.precision) {
        journal.put(SetAuditPrecision{*options.precision});
    }
    for (const auto& [item, chance] : drawn) {
        journal.put(AddDrawn{item, chance});
    }
    journal.commit();
    return drawn;
}

/// Items that were added since the audit started count as items that had no chance.
template <class Scalar>
[[nodiscard]] std::vector<TaxonCount> current_counts(const CampaignState<Scalar>& state,
                                                     std::span<const std::uint32_t> strata) {
    Audit audit = current_audit(state);
    for (auto id = static_cast<std::uint32_t>(audit.items.size()); id < state.items.size(); ++id) {
        audit.items.push_back({.removed = state.removed(ItemId{id})});
    }
    return count_taxa(covers_all_items(audit) ? blind_rows(state, state.items.size()) : state.posterior, state.evidence,
                      audit, strata);
}

}  // namespace crowdsage::detail
