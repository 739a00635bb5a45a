#pragma once

#include <algorithm>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/inference/detail/pooled/scored_vote.hpp>
#include <crowdsage/inference/detail/pooled/taxa/statistics.hpp>
#include <crowdsage/inference/detail/pooled/vote.hpp>
#include <cstddef>
#include <span>

// The probability of a vote for a group under each true class: "Votes for groups" in docs/model.md. It is the sum of
// vote.hpp's probabilities over the group's classes, from counts that were summed ahead. The chance of stopping at the
// group's rank multiplies it under every class alike, so it is left out.

namespace crowdsage::detail::pooled {

/// What no iteration changes of one such vote. It has no initialisers, for the same reason as Share.
template <class Scalar>
struct GroupGiven {
    GroupId group;
    Witness witness;
    bool counted;      // Whether the crowd's mix-ups were summed for the group. It may be newer than the fit.
    Scalar base_rate;  // The sum over its classes.
    Scalar lure;       // Their share of the classifier's pull; 0 without a classifier.
    Scalar own_rate;   // The base rate and
    Scalar own_kin;    // the kinship of its other classes, as seen from one of them.
};

/// The same for one candidate: sums over the group's classes, less that candidate.
template <class Scalar>
struct GroupSums {
    Scalar mix_ups;
    Scalar base_rate;
    Scalar kin;
    bool covered;  // Whether the group contains the candidate.
};

/// What is known of the vote, whatever the true class.
template <class Scalar>
struct GroupVoteCounts {
    GroupGiven<Scalar> given;
    AnnotatorTotals annotator;
    Origin origin;
    double factor = 1;  // GroupRecord::factor.
};

/// What is known of it for one candidate. The rows are as in PairCounts.
template <class Scalar>
struct GroupPairCounts {
    GroupSums<Scalar> sums;
    Row<Scalar> row;
    Row<Scalar> siblings;
};

/// A vote for a group is an echo if it contains its prompt.
[[nodiscard]] inline Witness witness_of(const GroupVote& vote, ClassId classifier_top, const Taxonomy& taxonomy) {
    const ClassId label = vote.shown != no_class ? vote.shown : classifier_top;
    if (label == no_class) {
        return {0, 1, Prompt::none, false};
    }
    return {0, 1, vote.shown != no_class ? Prompt::shown : Prompt::classifier, taxonomy.contains(vote.group, label)};
}

/// The counterpart of ScoredVote::score, where pair(slot) gives GroupPairCounts. Its looks are at the group's rank: the
/// odds of staying in the true group, and the share of the answers that leave it which go to this one.
template <class Scalar, class Pair>
void score_group_vote(const GroupVoteCounts<Scalar>& vote, std::span<const CandidateTerms<Scalar>> candidates,
                      const Pair& pair, Scalar ease_factor, const CrowdTerms<Scalar>& crowd,
                      const ScoredVote<Scalar>& out) {
    const GroupGiven<Scalar>& given = vote.given;
    const VoteCounts voter{.annotator = vote.annotator, .origin = vote.origin, .related = true};
    const VoteFormula<Scalar> formula(voter, 0, ease_factor, crowd);
    const Scalar lured = given.lure > 0 ? crowd.lured : 0;
    constexpr auto most_near = static_cast<Scalar>(1 - least_rate);
    // Only a group that has relatives outside it can be taken for one.
    const Scalar kin_outside = 1 - given.own_kin;
    const Scalar kindred = kin_outside > least_rate ? crowd.group_kindred : 0;
    const Scalar per_kin = kindred / std::max(kin_outside, static_cast<Scalar>(least_rate));
    // `near` is the share of the wrong classes that still lie in the true group, and `error` that of this group.
    const auto look = [&](Scalar odds, Scalar near, Scalar error, Scalar kin) {
        return Look<Scalar>{std::min(static_cast<Scalar>(vote.factor) * (odds + near) / (1 - near),
                                     static_cast<Scalar>(1 / least_rate)),
                            std::min((1 - kindred) * error / (1 - near) + per_kin * kin, Scalar(1))};
    };
    // Under a class that it does not contain, the true group is taken to keep as many mistakes as this one would.
    const Scalar usual_near = std::min((1 - lured) * crowd.new_mistakes(given.own_rate, given.own_kin), most_near);
    for (std::size_t slot = 0; slot < candidates.size(); ++slot) {
        const auto& [terms, lure] = candidates[slot];
        const GroupPairCounts<Scalar> counts = pair(slot);
        const GroupSums<Scalar>& sums = counts.sums;
        const Scalar unseen = crowd.new_mistakes(sums.base_rate, sums.kin);
        const Scalar usual =
            given.counted ? (sums.mix_ups + crowd.crowd_error_strength * unseen) * terms.spread : unseen;
        const Scalar drawn = positive(given.lure * (1 + lure) - (sums.covered ? lure : 0));
        const Scalar error = std::min((1 - lured) * std::min(usual, Scalar(1)) + lured * drawn, most_near);
        out.set_look(slot, look(formula.odds(counts.row, counts.siblings, terms),
                                sums.covered ? error : std::min(usual_near, 1 - error), error, sums.kin));
    }
    // Division adds the kinship of each lump.
    out.set_look(candidates.size(),
                 look(formula.lump_odds(), usual_near,
                      (1 - lured) * crowd.new_mistakes(given.base_rate, Scalar(0)) + lured * given.lure, 0));
    out.start(formula.attention(), /*is_picked=*/false,
              (1 - kindred) * (1 - lured) * crowd.kindred / (1 - usual_near) + per_kin);
}

}  // namespace crowdsage::detail::pooled
