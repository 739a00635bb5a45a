#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <span>
#include <vector>

// Tells whether a classifier was trained on the votes: "A classifier that has learned the votes" in docs/model.md.
//
// Voters who differ are sometimes all wrong, or mostly so, and then they outvote even a classifier that never errs. One
// that was trained on their votes is never outvoted.
namespace crowdsage::detail {

/// The votes on an item, and those among them for the classifier's best class.
struct Poll {
    std::span<const ClassTally> tallies;
    ClassId best;
    double votes = 0;
    double hits = 0;
    double most = 0;             ///< For any one class.
    double pairs_of_misses = 0;  ///< That name one class.

    Poll(std::span<const ClassTally> by_class, ClassId classified) : tallies(by_class), best(classified) {
        for (const auto& [label, weight] : tallies) {
            votes += weight;
            most = std::max(most, weight);
            (label == best ? hits : pairs_of_misses) += label == best ? weight : weight * positive(weight - 1);
        }
    }

    /// The probability that the true class is outvoted, if votes are right with the probability `accuracy` and wrong
    /// ones fall evenly on `rivals` classes.
    [[nodiscard]] double chance_of_upset(double accuracy, double rivals) const {
        const double ratio = std::max(accuracy / (1 - accuracy) * rivals, 1.0);
        double outvoted = positive(rivals + 1 - static_cast<double>(tallies.size())) * std::pow(ratio, -most);
        double leading = 0;
        for (const ClassTally& tally : tallies) {
            (tally.weight < most ? outvoted : leading) += std::pow(ratio, tally.weight - most);
        }
        return outvoted / (outvoted + leading);
    }
};

/// Adds up term(poll) over the items that have scores and votes. A voter who was shown a label is no test of anything.
template <class Sum, class Scalar, class Term>
[[nodiscard]] Sum sum_polls(const DistributionTable<Scalar>& scores, const VoteTable& votes, const Team& team,
                            const Term& term) {
    const auto sum_range = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        Exact<Sum> sum;
        std::vector<ClassTally> tallies;
        std::vector<VoteContext> contexts;
        for (std::size_t id = begin; id < end; ++id) {
            const auto item = static_cast<ItemId>(id);
            votes.context_table({}).read(votes.groups({}).offsets[id], votes[item].size(), contexts);
            const auto is_prompted = [](const VoteContext& seen) { return seen.shown != no_class || seen.exposed; };
            if (!votes[item].empty() && !scores[item].listed().empty() && std::ranges::none_of(contexts, is_prompted)) {
                tally_votes(votes[item], tallies);
                sum += term(Poll(tallies, scores[item].top().label));
            }
        }
        return sum;
    };
    return sum_items<Exact<Sum>>(scores.items(), team, sum_range).value();
}

/// Whether the classifier is outvoted clearly less than a quarter as often as it would be if it never erred.
template <class Scalar>
[[nodiscard]] bool has_learned_votes(const DistributionTable<Scalar>& scores, const VoteTable& votes,
                                     const Team& team) {
    constexpr double margin = 4;
    constexpr double standard_errors = 3;
    constexpr double usual_error = 0.04;  // Of a lone vote, unless voters are seen to differ less.
    if (scores.held_out()) {
        return false;
    }
    struct Counts {
        double items, lone, split, outvoted, votes, hits, pairs_of_misses, coinciding;
    };
    const auto seen = sum_polls<Counts>(scores, votes, team, [](const Poll& poll) {
        const double misses = poll.votes - poll.hits;
        const bool lone = poll.votes < 1.5;
        return Counts{1,
                      lone ? 1.0 : 0.0,
                      !lone && poll.tallies.size() > 1 ? 1.0 : 0.0,
                      poll.hits < poll.most ? 1.0 : 0.0,
                      poll.votes,
                      poll.hits,
                      misses * positive(misses - 1),
                      poll.pairs_of_misses};
    });
    const double lone_error = std::min((seen.split / 2 + 1) / (seen.items - seen.lone + 1), usual_error);
    const double accuracy = (seen.hits + 1) / (seen.votes + 2);
    const double others = std::max(static_cast<double>(scores.classes()) - 1, 1.0);
    const double rivals = std::min((seen.pairs_of_misses + others) / (seen.coinciding + 1), others);
    const double allowed = margin * seen.outvoted;
    if (allowed >= seen.votes - seen.hits + lone_error * seen.lone) {
        return false;  // Upsets are rarer than wrong votes, so no second pass is needed.
    }
    const double expected = lone_error * seen.lone + sum_polls<double>(scores, votes, team, [&](const Poll& poll) {
                                return poll.votes < 1.5 ? 0 : poll.chance_of_upset(accuracy, rivals);
                            });
    return expected - allowed > standard_errors * std::sqrt(expected + allowed);
}

}  // namespace crowdsage::detail
