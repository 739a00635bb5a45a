#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/inference/detail/pooled/checks.hpp>
#include <crowdsage/inference/detail/pooled/shared_model.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// The definitions for explanation.hpp.
namespace crowdsage {
namespace detail::pooled {

/// Explains the item that a workspace has loaded, with one row for each of its records.
template <class Scalar>
[[nodiscard]] Explanation explain_loaded(const Model& model, Workspace& workspace, std::optional<ClassId> known) {
    Scorer& scorer = workspace.scorer;
    const Slots& slots = scorer.slots;
    const Distribution<Scalar> posterior = distribution_of<Scalar>(slots, workspace.report(model));
    const Decision<Scalar> decision = decide(posterior, known);
    Explanation found{
        .winner = decision.label, .runner_up = decision.runner_up.label, .classified = scorer.prior.classified};
    const auto log_of = [](double value) {
        return std::log(std::max<double>(value, std::numeric_limits<float>::min()));
    };
    std::vector<double> effects(scorer.votes().size());
    if (found.runner_up != no_class) {
        for (const auto& [label, sign] : {std::pair(found.winner, 1.0), std::pair(found.runner_up, -1.0)}) {
            const std::size_t slot = slots.slot_of(label);  // The class may be one of a lump's.
            found.log_odds += sign * log_of(posterior[label]);
            found.prior += sign * log_of(scorer.prior.values(slot) / slots.lumps.size(slot));
        }
        effects = scorer.effects(slots.slot_of(found.winner), slots.slot_of(found.runner_up));
    }
    found.adjustment = found.log_odds - found.prior;
    found.nobody_voted_for_winner = !effects.empty();
    for (std::size_t position = 0; position < effects.size(); ++position) {
        const VoteRecord& vote = scorer.votes()[position];
        const GroupVote for_group{.annotator = vote.annotator, .group = vote.taxon.group(), .denied = vote.denied};
        if (vote.taxon.is_class()) {
            found.votes.push_back({{vote.annotator, vote.taxon.label(), vote.weight}, effects[position]});
        } else {
            found.group_votes.push_back({for_group, effects[position]});
        }
        found.adjustment -= effects[position];
        found.nobody_voted_for_winner &= vote.taxon.is_class()
                                             ? vote.taxon != found.winner
                                             : !for_group.allows(found.winner, slots.lumps.taxonomy());
    }
    return found;
}

/// Turns an explanation's rows into one for each vote as it was given. Linked accounts share their record's effect.
template <class Row, class Given>
void share_effects(std::vector<Row>& rows, std::span<const Given> votes, const auto& answer,
                   const AccountGroups& linked) {
    const auto key = [&](const Given& vote) {
        return std::pair(linked.leader(vote.annotator), std::invoke(answer, vote));
    };
    const auto row_of = [&](const Given& vote) {
        return static_cast<std::size_t>(
            std::ranges::lower_bound(rows, key(vote), {}, [&](const Row& row) { return key(row.vote); }) -
            rows.begin());
    };
    std::vector<double> sharers(rows.size());
    std::ranges::for_each(votes, [&](const Given& vote) { ++sharers[row_of(vote)]; });
    std::vector<Row> shared;
    for (const Given& vote : votes) {
        shared.push_back({vote, rows[row_of(vote)].log_odds / sharers[row_of(vote)]});
    }
    rows = std::move(shared);
}

}  // namespace detail::pooled

template <std::floating_point Scalar>
Explanation explain(const PooledModel<Scalar>& model, ItemId item, const ItemEvidence<Scalar>& evidence) {
    const detail::pooled::Model& state = detail::pooled::SharedModel::of(model).counted();
    detail::pooled::Workspace workspace;
    workspace.load(state, item, checked_item(state, item, evidence));
    Explanation found = detail::pooled::explain_loaded<Scalar>(state, workspace, evidence.known);
    share_effects(found.votes, evidence.votes, &Vote::label, state.accounts.linked);
    const auto answer = [](const GroupVote& vote) { return std::pair(vote.group, vote.denied); };
    share_effects(found.group_votes, evidence.group_votes, answer, state.accounts.linked);
    return found;
}

template <std::floating_point Scalar>
Explanation explain(const InferenceResult<Scalar>& result, const Evidence<Scalar>& evidence, ItemId item) {
    if (!result.model || !detail::pooled::SharedModel::of(*result.model).stored().votes) {
        detail::fail("the result has no model; only the method pooled can explain its labels");
    }
    detail::check_result_fits(result, evidence);
    detail::check_id("item", item, evidence.items());
    auto& shared = detail::pooled::SharedModel::of(*result.model);
    const detail::pooled::Model& model = shared.counted();
    return shared.with_workspace([&](detail::pooled::Workspace& workspace) {
        const auto given = detail::pooled::item_evidence(evidence, *model.votes, item, workspace.contexts);
        workspace.load(model, item, checked_item(model, item, given));
        return detail::pooled::explain_loaded<Scalar>(model, workspace, evidence.known(item));
    });
}

}  // namespace crowdsage
