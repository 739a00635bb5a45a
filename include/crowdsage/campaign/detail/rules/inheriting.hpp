#pragma once

// Evidence that names a merged or split class is taken to name its heirs, whether it is old or still coming in.

#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/core/detail/class_map.hpp>
#include <vector>

namespace crowdsage::detail {

/// For an answer as SetVote and Told hold it.
inline void inherit_answer(const ClassMap& heirs, std::vector<ClassId>& answer, GroupId& group) {
    if (heirs.has_any(answer)) {
        Heirs mapped = heirs.answer(answer);
        group = mapped.group;
        answer = group != no_group ? std::vector{no_class} : std::move(mapped.classes);
    }
}

inline void inherit(const ClassMap& heirs, SetVote& whole) {
    if (heirs.empty()) {
        return;
    }
    inherit_answer(heirs, whole.answer, whole.group);
    inherit_answer(heirs, whole.told.answer, whole.told.group);
    whole.context.choices = whole.group == no_group ? heirs.classes(whole.context.choices) : std::vector<ClassId>{};
    whole.context.shown = heirs.taxon(whole.context.shown).label();
}

/// A checked vote as the campaign keeps it. It has classes or else a group.
template <class Scalar>
[[nodiscard]] SetVote whole_vote(const CampaignState<Scalar>& state, const VoteEntry& given) {
    SetVote whole{
        given.item,           given.annotator,     {given.hesitation.begin(), given.hesitation.end()}, given.time, {},
        given.answer.group(), owned(given.context)};
    std::sort(whole.answer.begin(), whole.answer.end());
    if (!given.answer.empty()) {
        whole.answer = {given.answer.label()};
    }
    if (given.answer.is_group()) {
        whole.context.choices.clear();
    }
    inherit(state.heirs, whole);
    return whole;
}

template <class Scalar>
[[nodiscard]] ItemDistribution<Scalar> inherited_prior(const CampaignState<Scalar>& state, ItemId item,
                                                       const DistributionView<Scalar>& prior) {
    return state.heirs.has_any(prior) ? item_prior<Scalar>(item, state.heirs.scores(prior, state.evidence.classes()))
                                      : item_prior(item, prior);
}

/// For the calls that have to name a class itself.
template <class Scalar>
void check_current(const CampaignState<Scalar>& state, ClassId label) {
    check_id("class", label, state.evidence.classes());
    if (state.heirs.has(label)) {
        fail("class ", label, " has been merged or split; ", name_of(state.heirs.taxon(label)), " has its place");
    }
}

template <class Scalar>
void check_not_removed(const CampaignState<Scalar>& state, ItemId item) {
    if (state.removed(item)) {
        fail("item ", item, " has been removed");
    }
}

}  // namespace crowdsage::detail
