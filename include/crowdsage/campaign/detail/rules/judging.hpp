#pragma once

// Where an item should stand, given its posterior.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/scoring.hpp>
#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/core/taxon_probability.hpp>
#include <crowdsage/inference/detail/pooled/shared_model.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace crowdsage::detail {

/// Whether a validated group is all that the campaign asks for.
template <class Scalar>
bool settles(const CampaignState<Scalar>& state, GroupId group) {
    bool enough = state.taxonomy().rank(group) <= state.options.settle_rank;
    for (; !enough && group != no_group; group = state.taxonomy().parent(group)) {
        enough = state.indivisible.contains(group);
    }
    return enough;
}

/// Whether to work out again if more votes could still validate an item. That takes longer than the rest of judging,
/// so it is left to the refit that follows a vote.
enum class RecheckReachable : std::uint8_t { no, yes };

/// Whether a validated label holds until it falls clearly below the threshold. Hysteresis is off for an item that has
/// lost a vote, and at a full refit.
enum class Hysteresis : std::uint8_t { on, off };

/// Decides an item's standing. Classes and groups are validated by the same rules.
template <class Scalar>
class Judge {
public:
    /// `was` is where the item is taken to stand.
    Judge(const CampaignState<Scalar>& state, ItemId id, const ItemStanding& was,
          RecheckReachable recheck = RecheckReachable::no, Hysteresis hysteresis = Hysteresis::on)
        : state_(state),
          id_(id),
          item_(state[id]),
          was_(was),
          recheck_(recheck),
          auditing_(was_.audit == VoteAudit::running && audit_left(state, id) > 0),
          most_doubt_((hysteresis == Hysteresis::on ? state.options.reopen_factor : 1) *
                      (1 - state.options.threshold)) {}

    [[nodiscard]] ItemStanding operator()(const DistributionView<Scalar>& posterior) const {
        const bool drawn = was_.audit != VoteAudit::none && item_.voters == 0;
        const VoteAudit audit = drawn || auditing_ ? VoteAudit::running : VoteAudit::none;
        if (const auto top = posterior.top(); stands(top.label, top.probability)) {
            return {ItemStatus::validated, top.label, audit, no_group, was_.stalled && audit == VoteAudit::running};
        }
        const bool full = places_left(state_.options, item_) == 0;
        const GroupId known = state_.evidence.known_taxon(id_).group();
        const GroupId group = deepest_group(state_.widened(posterior), known);
        const bool stalled = was_.stalled && !full;
        if (group != no_group && (settles(state_, group) || ((full || stalled) && known != no_group))) {
            return {ItemStatus::validated_group, no_class, group == known ? VoteAudit::none : audit, group,
                    stalled && (known != no_group || audit == VoteAudit::running)};
        }
        const bool beyond_crowd = full || stalled || (known == no_group && is_out_of_reach(posterior));
        return {beyond_crowd ? ItemStatus::needs_expert : ItemStatus::open, no_class,
                drawn ? VoteAudit::drawn : VoteAudit::none, group, stalled};
    }

private:
    [[nodiscard]] bool stands(Taxon taxon, Scalar probability) const {
        const bool holds = was_.status != ItemStatus::known && state_.taxonomy().contains(taxon, was_.taxon());
        const std::size_t voters = voters_on(state_, id_, taxon);
        const bool too_few = too_few_voters(state_.options, item_.voters) || too_few_voters(state_.options, voters);
        const bool passes = probability >= static_cast<Scalar>(state_.options.threshold) && (holds || !too_few);
        // A finished audit has to confirm the label; being close is not enough.
        const bool close =
            (was_.audit != VoteAudit::running || auditing_) && probability >= static_cast<Scalar>(1 - most_doubt_);
        // However sure the classifier, a label does not stand against an audit's worth of voters who all reject it.
        const bool needs_naming = voters >= audit_votes(state_.options) || !state_.options.validate_without_votes;
        return (passes || (close && holds)) && state_.has_evidence(id_) &&
               (!needs_naming || state_.votes(id_).any_for(taxon, state_.taxonomy())) &&
               (has_classifier_behind(taxon) || is_vouched_for(taxon));
    }

    /// The rule of CampaignOptions::give_up_early. A label with a smaller lead is worth votes, since they may change
    /// it.
    [[nodiscard]] bool is_out_of_reach(const DistributionView<Scalar>& posterior) const {
        constexpr std::size_t least_voters = 3;
        constexpr std::size_t most_places = 16;  // With more, the threshold is always within reach.
        const CampaignOptions& options = state_.options;
        const std::size_t places = places_left(options, item_);
        const bool given_up = was_.status == ItemStatus::needs_expert;
        if ((recheck_ == RecheckReachable::no && !given_up) || !options.give_up_early || !state_.model ||
            item_.voters < item_.earlier_voters + least_voters || places > most_places || options.threshold == 1 ||
            options.settle_rank > 0 || !state_.indivisible.empty()) {
            return false;
        }
        const auto top = posterior.top();
        return 3 * top.probability > 2 &&
               (recheck_ == RecheckReachable::no ||
                score_if_backed(state_, id_, top.label, places)[top.label] < options.threshold);
    }

    /// Whether the classifier scores nothing above the best class of the taxon.
    [[nodiscard]] bool has_classifier_behind(Taxon taxon) const {
        const auto prior = state_.evidence.priors()[id_];
        const Scalar best = prior.listed().empty() ? 0 : prior.top().probability;
        const auto leads = [&](const auto& entry) {
            return entry.probability >= best && state_.taxonomy().contains(taxon, entry.label);
        };
        return best <= prior.rest_each() || std::ranges::any_of(prior.listed(), leads);
    }

    /// Whether the votes for a taxon may overrule the classifier. That takes two people who could not know the label,
    /// or one who has proved themselves in quizzes. Votes are no such proof, since a model cannot tell a lone voter who
    /// is always right from one who is always wrong in the same way.
    [[nodiscard]] bool is_vouched_for(Taxon taxon) const {
        constexpr double proof = 10;  // Right quiz answers.
        std::optional<AnnotatorId> first;
        bool vouched = false;
        state_.votes(id_).for_backers(taxon, state_.taxonomy(), [&](AnnotatorId voter) {
            const AnnotatorId person = state_.model ? pooled::SharedModel::of(*state_.model).leader(voter) : voter;
            vouched = state_[voter].right_answers >= proof;
            if (!vouched && !state_.votes(id_).context(voter).exposed) {
                vouched = first.value_or(person) != person;
                first = person;
            }
            return !vouched;
        });
        return vouched;
    }

    /// The deepest group that is validated or known, or no_group.
    [[nodiscard]] GroupId deepest_group(const DistributionView<Scalar>& posterior, GroupId known) const {
        const Taxonomy& taxonomy = state_.taxonomy();
        if (taxonomy.groups() == 0 || !state_.has_evidence(id_)) {
            return no_group;
        }
        const double lowest = was_.taxon().empty() ? state_.options.threshold : std::max(1 - most_doubt_, 0.5);
        auto [taxon, probability] = deepest_taxon(posterior, taxonomy, lowest);
        // The expert's group stands whatever the votes, and only one within it can say more.
        while (!taxon.empty() && (known == no_group || (taxon != known && taxonomy.contains(known, taxon)))) {
            if (taxon.is_group() && stands(taxon, probability)) {
                return taxon.group();
            }
            taxon = taxonomy.parent(taxon);
            probability = taxon.empty() ? 0 : taxon_probability(posterior, taxonomy, taxon);
        }
        return known;
    }

    const CampaignState<Scalar>& state_;
    ItemId id_;
    const ItemState& item_;
    ItemStanding was_;
    RecheckReachable recheck_;
    bool auditing_;
    double most_doubt_;  // Of a taxon that stays validated.
};

}  // namespace crowdsage::detail
