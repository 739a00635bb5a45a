#pragma once

// What an answer or a vote earns, in points and in practice.

#include <algorithm>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <cstddef>
#include <cstdint>
#include <span>

namespace crowdsage::detail {

/// What an answer that names `named` classes, `right` of them rightly, earns of the full points.
[[nodiscard]] inline Credit credit_for(AnnotatorId annotator, ClassId label, std::size_t right, std::size_t named,
                                       std::uint64_t full_points, double now) {
    const double share = static_cast<double>(right) / static_cast<double>(named);
    return {annotator, {label, share, 1, now}, (right * full_points + named - 1) / named, false};
}

[[nodiscard]] inline Credit credit_for_answer(const QuizAnswerView& quiz, double now) {
    Credit credit = credit_for(quiz.annotator, quiz.true_class, contains(quiz.answer, quiz.true_class) ? 1 : 0,
                               quiz.answer.size(), points_per_answer, now);
    credit.practice.right *= quiz.weight;
    credit.practice.answered *= quiz.weight;
    return credit;
}

/// What a vote earns on an item that is settled as this taxon: the points of the higher of the two, if one contains the
/// other. A right group, or any vote on an item whose class is unknown, is no practice, and the credit has no_class.
/// A vote that was changed after feedback earns what it would have unchanged.
template <class Scalar>
Credit full_credit(const CampaignState<Scalar>& state, ItemId item, std::span<const Vote> vote, Taxon settled,
                   double time) {
    const Taxonomy& taxonomy = state.taxonomy();
    const AnnotatorId voter = vote.front().annotator;
    const LockedAnswer* locked = state.votes(item).locked(voter);
    if (const GroupId group = locked != nullptr ? locked->group : state.votes(item).group(voter); group != no_group) {
        const bool right = taxonomy.contains(group, settled) || taxonomy.contains(settled, group);
        return credit_for(voter, right ? no_class : settled.label(), right ? 1 : 0, 1,
                          points_at_rank(std::max(taxonomy.rank(group), taxonomy.rank(settled))), time);
    }
    const auto is_right = [&](ClassId label) { return taxonomy.contains(settled, label); };
    const auto right = locked != nullptr ? std::ranges::count_if(locked->answer, is_right)
                                         : std::ranges::count_if(vote, is_right, &Vote::label);
    return credit_for(voter, settled.label(), static_cast<std::size_t>(right),
                      locked != nullptr ? locked->answer.size() : vote.size(), points_at_rank(taxonomy.rank(settled)),
                      time);
}

/// What a vote earns: its full_credit(), less what it cannot earn if it came after the item's label was public.
template <class Scalar>
Credit credit_for_vote(const CampaignState<Scalar>& state, ItemId item, std::span<const Vote> vote, Taxon settled,
                       double time) {
    Credit credit = full_credit(state, item, vote, settled, time);
    if (const LockedAnswer* locked = state.votes(item).locked(credit.annotator);
        locked != nullptr && locked->earns != Earns::all) {
        credit.practice.label = no_class;
        credit.points = locked->earns == Earns::points ? credit.points : 0;
    }
    return credit;
}

/// Gives a credit, or takes it back.
template <class Scalar>
void put_credit(Journal<Scalar>& journal, Credit credit, bool taken_back) {
    credit.taken_back = taken_back;
    if (credit.practice.label != no_class) {
        journal.put(credit);
    } else if (credit.points > 0) {
        const AnnotatorState& voter = journal.state()[credit.annotator];
        journal.put(SetAnnotator{
            credit.annotator, voter.expertise,
            taken_back ? voter.points - std::min(voter.points, credit.points) : voter.points + credit.points});
    }
}

}  // namespace crowdsage::detail
