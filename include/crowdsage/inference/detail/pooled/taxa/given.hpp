#pragma once

#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/taxa/group_counter.hpp>
#include <crowdsage/inference/detail/pooled/taxa/kin.hpp>
#include <cstddef>
#include <span>
#include <vector>

// The counterpart of ../given.hpp: hands each vote, once, what the taxonomy says of it.

namespace crowdsage::detail::pooled {

/// sum_mix_ups() for the groups that have votes.
template <class Scalar>
[[nodiscard]] Groups<ClassWeight<float>> voted_mix_ups(const Arrays<Scalar>& arrays) {
    std::vector<bool> voted(arrays.model.taxonomy.groups());
    for (const GroupVote& vote : arrays.layout.table.group_vote_table({}).values) {
        voted[index(vote.group)] = true;
    }
    return sum_mix_ups(
        arrays.model.taxonomy, arrays.model.crowd, [&](GroupId group) { return voted[index(group)]; }, arrays.team);
}

template <class Scalar>
void give_kin(Arrays<Scalar>& arrays, std::size_t item, const CandidateKin& kin) {
    const Layout& layout = arrays.layout;
    for (std::size_t vote = layout.votes().offsets[item]; vote < layout.votes().offsets[item + 1]; ++vote) {
        const ClassId label = layout.votes().values[vote].label;
        Scalar* run = &arrays.given.kin[arrays.run(item, vote)];
        run[0] = static_cast<Scalar>(kin.lump(label));
        for (std::size_t slot = 0; slot < layout.candidates[item].size(); ++slot) {
            run[slot + 1] = static_cast<Scalar>(kin(slot, label));
        }
    }
}

template <class Scalar>
void give_group_sums(Arrays<Scalar>& arrays, std::size_t item, const CandidateKin& kin,
                     const Groups<ClassWeight<float>>& mix_ups) {
    const Model& model = arrays.model;
    const ItemFacts& facts = model.facts[item];
    const auto prior = arrays.prior(item);
    const auto own = arrays.contribution(item);
    const GroupCounter<Scalar, Scalar> count(model, model.taxonomy, mix_ups, prior, arrays.layout.candidates[item], kin,
                                             own);
    GroupArrays<Scalar>& groups = arrays.groups;
    groups.for_votes(arrays.layout, item, [&](const GroupVote& vote, const GroupPlace& place) {
        const auto take = [&](std::size_t slot, const GroupSums<Scalar>& sums) {
            groups.sums[place.first_pair + slot] = sums;
        };
        groups.given[place.position] = count(vote, facts.classifier_top, take);
    });
}

/// Fills Given::kin and Arrays::groups, once the crowd's mix-ups are counted.
template <class Scalar>
void give_taxa(Arrays<Scalar>& arrays) {
    Model& model = arrays.model;
    if (!arrays.related()) {
        return;
    }
    model.group_outcomes.resize(arrays.groups.given.size());
    model.count_groups(arrays.team.shards);
    const auto mix_ups = voted_mix_ups(arrays);
    arrays.given.allocate(arrays.given.kin);
    arrays.team.for_ranges(arrays.items(), item_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        CandidateKin kin;
        for (std::size_t item = begin; item < end; ++item) {
            if (arrays.voted(item)) {
                kin.start(model.taxonomy, model.crowd, arrays.layout.candidates[item], arrays.classes());
                give_kin(arrays, item, kin);
            }
            if (!arrays.layout.group_votes(item).empty()) {
                give_group_sums(arrays, item, kin, mix_ups);
            }
        }
    });
}

}  // namespace crowdsage::detail::pooled
