#pragma once

// Evidence that names a merged or split class is taken to name its replacement, whether it is old or still coming in.

#include <algorithm>
#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/core/vote_entry.hpp>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Remaps an answer in the form that SetVote and LockedAnswer have.
inline void remap_answer(const ClassMap& class_map, std::vector<ClassId>& answer, GroupId& group) {
    if (class_map.has_any(answer)) {
        Replacement mapped = class_map.answer(answer);
        group = mapped.group;
        answer = group != no_group ? std::vector{no_class} : std::move(mapped.classes);
    }
}

inline void remap_vote(const ClassMap& class_map, SetVote& stored) {
    if (class_map.empty()) {
        return;
    }
    remap_answer(class_map, stored.answer, stored.group);
    remap_answer(class_map, stored.locked.answer, stored.locked.group);
    stored.context.choices =
        stored.group == no_group ? class_map.classes(stored.context.choices) : std::vector<ClassId>{};
    stored.context.shown = class_map.taxon(stored.context.shown).label();
}

/// A checked vote as the campaign stores it, with either classes or a group.
template <class Scalar>
[[nodiscard]] SetVote stored_vote(const CampaignState<Scalar>& state, const VoteEntry& given) {
    SetVote stored{.item = given.item,
                   .annotator = given.annotator,
                   .answer = {given.hesitation.begin(), given.hesitation.end()},
                   .time = given.time,
                   .group = given.answer.group(),
                   .context = owned(given.context)};
    std::sort(stored.answer.begin(), stored.answer.end());
    if (!given.answer.empty()) {
        stored.answer = {given.answer.label()};
    }
    if (given.answer.is_group()) {
        stored.context.choices.clear();
    }
    remap_vote(state.class_map, stored);
    return stored;
}

template <class Scalar>
[[nodiscard]] ItemDistribution<Scalar> remapped_prior(const CampaignState<Scalar>& state, ItemId item,
                                                      const DistributionView<Scalar>& prior) {
    return state.class_map.has_any(prior)
               ? item_prior<Scalar>(item, state.class_map.scores(prior, state.evidence.classes()))
               : item_prior(item, prior);
}

}  // namespace crowdsage::detail
