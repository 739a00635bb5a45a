#pragma once

// Experts' labels, and the spot checks and audits that measure a campaign with them. Votes keep changing the order of
// the items, so an audit freezes their probabilities at its first round.

#include <algorithm>
#include <concepts>
#include <crowdsage/audit/counts.hpp>
#include <crowdsage/audit/draw.hpp>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/item_updater.hpp>
#include <crowdsage/campaign/detail/rules/remapping.hpp>
#include <crowdsage/core/math.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace crowdsage {
namespace detail {

/// Keeps an item's spot check counted as it is. Call it before the item loses its expert's label.
template <class Scalar>
void keep_verdict(Journal<Scalar>& journal, ItemId item) {
    const CampaignState<Scalar>& state = journal.state();
    if (state.claims.contains(item) && !state.evidence.known_taxon(item).empty()) {
        journal.put(SetVerdict::of(item, state.evidence.known_taxon(item)));
    }
}

/// The audit's frozen probabilities in terms of today's classes, for the first so many items. An item without a frozen
/// row gets today's posterior, as every item does while there is no audit.
template <class Scalar>
[[nodiscard]] DistributionTable<Scalar> frozen_rows(const CampaignState<Scalar>& state, std::size_t items) {
    const std::size_t classes = state.evidence.classes();
    const auto is_gone = [&](const auto& part) { return index(part.group) >= state.taxonomy().groups(); };
    DistributionTable<Scalar> rows(items, classes);
    for (std::uint32_t id = 0; id < items && classes > 0; ++id) {
        const ItemId item{id};
        const auto row = id < state.audit.blind.items() ? state.audit.blind[item] : state.posterior[item];
        if (state.class_map.has_any(row)) {
            rows.set(item, remapped_prior(state, item, row).view(classes));
        } else if (std::ranges::any_of(row.group_rests(), is_gone)) {
            rows.set(item, DistributionView<Scalar>(Unchecked{}, classes, row.listed(), row.rest()));
        } else {
            rows.set(item, state.widened(row));
        }
    }
    return rows;
}

}  // namespace detail

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_expert_label(ItemId item, std::optional<Taxon> label, double now, Selection selection) {
    const Taxon given = label.value_or(Taxon());
    if (given.is_class()) {
        detail::check_id("label", given.label(), sizes().classes);
    }
    state().check_not_removed(item);
    if (given.is_group()) {
        detail::check_group("the expert's group", given.group(), taxonomy());
    }
    const Taxon taxon = state().class_map.taxon(given);
    if (taxon.empty() && !given.empty()) {
        state().check_current(given.label());
    }
    detail::check_time("now", now);
    detail::check_range("selection", static_cast<int>(selection), 0, static_cast<int>(Selection::random));
    detail::ItemUpdater updater(*journal_, now);
    const detail::ItemStanding was = state()[item].standing;
    if (selection == Selection::random && was.settled() && !state().settled_by_expert(item) &&
        !state().claims.contains(item)) {
        journal_->put(detail::SetClaim::of(item, was.taxon()));
    }
    if (evidence().known_taxon(item) == taxon) {
        return updater.commit();
    }
    if (taxon.empty()) {
        detail::keep_verdict(*journal_, item);
    }
    if (taxon.is_class()) {
        updater.set_known(item, taxon.label());
    } else {
        updater.set_known_group(item, taxon.group());
    }
    return updater.commit();
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::resume(ItemId item, double now) {
    state().check_not_removed(item);
    detail::check_time("now", now);
    detail::ItemStanding standing = state()[item].standing;
    if (standing.status != ItemStatus::needs_expert) {
        return {};
    }
    detail::ItemUpdater updater(*journal_, now);
    journal_->put(detail::SetEarlierVoters{item, state()[item].voters});
    standing.stalled = false;
    updater.judge(item, standing);
    return updater.commit();
}

template <std::floating_point Scalar>
SpotChecks Campaign<Scalar>::spot_checks(double confidence) const {
    const bool proper = confidence > 0 && confidence < 1;
    if (!proper) {
        detail::fail("confidence is ", confidence, "; it must be above 0 and below 1");
    }
    SpotChecks checks{.checked = state().claims.size()};
    for (const auto& [id, claimed] : state().claims) {
        Taxon verdict = evidence().known_taxon(id);
        if (verdict.empty() && state().verdicts.contains(id)) {
            verdict = state().verdicts.at(id);
        }
        if (!verdict.empty() && taxonomy().contains(claimed, verdict)) {
            ++checks.right;
        } else if (verdict.empty() || taxonomy().contains(verdict, claimed)) {
            ++checks.undecided;
        }
    }
    checks.low = detail::clopper_pearson(checks.right, checks.checked, confidence).low;
    checks.high = detail::clopper_pearson(checks.right + checks.undecided, checks.checked, confidence).high;
    return checks;
}

template <std::floating_point Scalar>
std::vector<DrawnItem> Campaign<Scalar>::draw_audit(const AuditOptions& options) {
    const std::optional<double> precision = drawn_audit().precision;
    if (options.precision && precision && options.precision != precision) {
        detail::fail("the audit is for the precision ", *precision, "; end it before you draw for another");
    }
    Random random = state().random;
    std::vector<DrawnItem> drawn = crowdsage::draw_audit(audit(), options, random);
    if (drawn.empty()) {
        return drawn;
    }
    journal_->put(detail::SetRandom{random.state()});
    if (drawn_audit().drawn.empty()) {
        journal_->put(detail::StartAudit{sizes().items});
        for (std::uint32_t id = 0; id < sizes().items && sizes().classes > 0; ++id) {
            journal_->put(detail::SetAudited<Scalar>{detail::item_distribution(ItemId{id}, posteriors()[ItemId{id}])});
        }
    }
    if (options.precision) {
        journal_->put(detail::SetAuditPrecision{*options.precision});
    }
    for (const auto& [id, chance] : drawn) {
        journal_->put(detail::AddDrawn{id, chance});
    }
    journal_->commit();
    return drawn;
}

template <std::floating_point Scalar>
void Campaign<Scalar>::end_audit() {
    if (!drawn_audit().drawn.empty()) {
        journal_->put(detail::StartAudit{0});
        journal_->commit();
    }
}

template <std::floating_point Scalar>
Audit Campaign<Scalar>::audit() const {
    const std::size_t audited = drawn_audit().drawn.empty() ? sizes().items : drawn_audit().blind.items();
    Audit current = make_audit(detail::frozen_rows(state(), audited), posteriors(), evidence(), drawn_audit().drawn);
    for (std::uint32_t id = 0; id < audited; ++id) {
        current.items[id].removed = state().removed(ItemId{id});
    }
    return current;
}

template <std::floating_point Scalar>
std::vector<TaxonCount> Campaign<Scalar>::count_taxa(std::span<const std::uint32_t> strata) const {
    Audit current = audit();
    // Items that were added since the audit started count as items that had no chance.
    for (auto id = static_cast<std::uint32_t>(current.items.size()); id < sizes().items; ++id) {
        current.items.push_back({.removed = state().removed(ItemId{id})});
    }
    return crowdsage::count_taxa(covers_all_items(current) ? detail::frozen_rows(state(), sizes().items) : posteriors(),
                                 evidence(), current, strata);
}

}  // namespace crowdsage
