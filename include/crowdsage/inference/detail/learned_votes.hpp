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
struct VoteSummary {
    std::span<const ClassTally> tallies;
    double votes = 0;
    double hits = 0;
    double most = 0;             ///< The most votes for any one class.
    double pairs_of_misses = 0;  ///< Ordered pairs of votes that name the same class other than the best.

    VoteSummary(std::span<const ClassTally> by_class, ClassId best) : tallies(by_class) {
        for (const auto& [label, weight] : tallies) {
            votes += weight;
            most = std::max(most, weight);
            hits += label == best ? weight : 0;
            pairs_of_misses += label != best ? weight * positive(weight - 1) : 0;
        }
    }

    /// The probability that the true class is outvoted, if votes are right with the probability `accuracy` and wrong
    /// ones fall evenly on `rivals` classes.
    [[nodiscard]] double chance_outvoted(double accuracy, double rivals) const {
        const double ratio = std::max(accuracy / (1 - accuracy) * rivals, 1.0);
        double outvoted = positive(rivals + 1 - static_cast<double>(tallies.size())) * std::pow(ratio, -most);
        double leading = 0;
        for (const ClassTally& tally : tallies) {
            (tally.weight < most ? outvoted : leading) += std::pow(ratio, tally.weight - most);
        }
        return outvoted / (outvoted + leading);
    }
};

/// Adds up term(summary) over the items that have scores and votes, unless one of their voters was shown a label.
template <class Sum, class Scalar, class Term>
[[nodiscard]] Sum sum_voted_items(const DistributionTable<Scalar>& scores, const VoteTable& votes,
                                  const Workers& workers, const Term& term) {
    const auto sum_range = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/, ExactSum<Sum>& sum) {
        std::vector<ClassTally> tallies;
        std::vector<VoteContext> contexts;
        for (std::size_t id = begin; id < end; ++id) {
            const auto item = static_cast<ItemId>(id);
            votes.context_table({}).read(votes.groups({}).offsets[id], votes[item].size(), contexts);
            const auto is_prompted = [](const VoteContext& seen) { return seen.shown != no_class || seen.exposed; };
            if (!votes[item].empty() && !scores[item].listed().empty() && std::ranges::none_of(contexts, is_prompted)) {
                tally_votes(votes[item], tallies);
                sum += term(VoteSummary(tallies, scores[item].top().label));
            }
        }
    };
    return sum_items<Sum>(scores.items(), workers, sum_range);
}

/// Whether the classifier is outvoted clearly less than a quarter as often as it would be if it never erred.
template <class Scalar>
[[nodiscard]] bool has_learned_votes(const DistributionTable<Scalar>& scores, const VoteTable& votes,
                                     const Workers& workers) {
    constexpr double margin = 4;
    constexpr double standard_errors = 3;
    constexpr double usual_error = 0.04;  // Of a lone vote, unless voters are seen to differ less.
    if (scores.held_out()) {
        return false;
    }
    struct Counts {
        double items, lone, split, outvoted, votes, hits, pairs_of_misses, coinciding;
    };
    const auto seen = sum_voted_items<Counts>(scores, votes, workers, [](const VoteSummary& summary) {
        const double misses = summary.votes - summary.hits;
        const bool lone = summary.votes < 1.5;
        return Counts{1,
                      lone ? 1.0 : 0.0,
                      !lone && summary.tallies.size() > 1 ? 1.0 : 0.0,
                      summary.hits < summary.most ? 1.0 : 0.0,
                      summary.votes,
                      summary.hits,
                      misses * positive(misses - 1),
                      summary.pairs_of_misses};
    });
    const double lone_error = std::min((seen.split / 2 + 1) / (seen.items - seen.lone + 1), usual_error);
    const double accuracy = (seen.hits + 1) / (seen.votes + 2);
    const double others = std::max(static_cast<double>(scores.classes()) - 1, 1.0);
    const double rivals = std::min((seen.pairs_of_misses + others) / (seen.coinciding + 1), others);
    const double allowed = margin * seen.outvoted;
    if (allowed >= seen.votes - seen.hits + lone_error * seen.lone) {
        return false;  // The true class is outvoted less often than votes are wrong, so no second pass is needed.
    }
    const double expected =
        lone_error * seen.lone + sum_voted_items<double>(scores, votes, workers, [&](const VoteSummary& summary) {
            return summary.votes < 1.5 ? 0 : summary.chance_outvoted(accuracy, rivals);
        });
    return expected - allowed > standard_errors * std::sqrt(expected + allowed);
}

}  // namespace crowdsage::detail
