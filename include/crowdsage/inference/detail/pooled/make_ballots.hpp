#pragma once

#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/sample.hpp>
#include <crowdsage/inference/detail/pooled/vote_ballot.hpp>
#include <cstddef>
#include <cstdint>

// Puts on each vote's ballot what its annotator's owner will need of its item.

namespace crowdsage::detail::pooled {

/// Calls emit(label, ballot) for an item's votes, with the number of classes as the label of those for groups.
template <class Scalar, class Emit>
void emit_ballots(const Arrays<Scalar>& arrays, std::size_t item, bool sampled, const Emit& emit) {
    const Layout& layout = arrays.layout;
    const ItemFacts& facts = arrays.model.facts[item];
    const auto home = static_cast<std::uint16_t>(arrays.team.shards.shard());
    const bool checked = facts.checks(arrays.votes(item));
    const std::uint32_t first = layout.votes().offsets[item];
    for (std::uint32_t vote = first; vote < layout.votes().offsets[item + 1]; ++vote) {
        Ballot ballot = Ballot::of(layout, item, vote);
        ballot.block = static_cast<std::uint32_t>(arrays.run(item, vote));
        const std::size_t choices = arrays.choices(vote).size();
        const bool first_part = vote == first || layout.votes().values[vote - 1].annotator != ballot.annotator;
        emit(index(ballot.label),
             VoteBallot<Scalar>{ballot, static_cast<Scalar>(choices > 0 ? habit_chance(0, 0, 0, choices) : 0),
                                arrays.model.witnesses[vote], home, checked, layout.context(vote).exposed, choices > 0,
                                first_part, sampled});
    }
    arrays.groups.for_votes(layout, item, [&](const GroupVote& vote, const GroupPlace& place) {
        const Ballot ballot{vote.annotator,
                            no_class,
                            1,
                            static_cast<std::uint32_t>(place.vote),
                            layout.candidates.offsets[item],
                            static_cast<std::uint32_t>(layout.candidates[item].size()),
                            0};
        emit(arrays.classes(),
             VoteBallot<Scalar>{ballot, 0, witness_of(vote, facts.classifier_top, arrays.model.taxonomy), home, false,
                                vote.exposed, false, true, sampled});
    });
}

/// By label, and with their run in Given as their block. They take the model's witnesses over.
template <class Scalar>
[[nodiscard]] Groups<VoteBallot<Scalar>> make_ballots(Arrays<Scalar>& arrays, const Sample<Scalar>& sample) {
    auto ballots = group_by<VoteBallot<Scalar>>(
        arrays.classes() + 1, arrays.items(), arrays.team,
        [&](std::size_t item, const auto& emit) { emit_ballots(arrays, item, sample.has(item), emit); });
    arrays.model.witnesses = Buffer<Witness>();
    return ballots;
}

}  // namespace crowdsage::detail::pooled
