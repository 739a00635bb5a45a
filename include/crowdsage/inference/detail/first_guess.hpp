#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

// Where VIBCC and VIBCC2 start: a guess at each item's class from its own evidence alone.

namespace crowdsage::detail {

/// The known label, or the vote shares, or the classifier with each vote multiplying the odds of its class by a fixed
/// factor. The object holds scratch space.
template <class Scalar>
class FirstGuess {
public:
    /// `classifier_floor` is the share of the classifier's mass that is spread over all classes.
    explicit FirstGuess(double classifier_floor) : floor_(classifier_floor) {}

    /// A probability for each candidate. It lasts until the next call.
    std::span<const Scalar> operator()(const DistributionView<Scalar>& prior, std::span<const Vote> votes,
                                       ClassId known, std::span<const ClassId> labels) {
        guess_.assign(labels.size(), 0);
        if (known != no_class) {
            guess_[slot_of(labels, known)] = 1;
        } else if (prior.listed().empty()) {
            const double total = std::max(total_weight(votes), 1.0);
            std::ranges::transform(tally(votes, labels), guess_.begin(),
                                   [total](double weight) { return static_cast<Scalar>(weight / total); });
        } else {
            const double floor_each = floor_ / static_cast<double>(prior.classes());
            double lump = 1;
            for_candidates(prior, labels, [&](std::size_t slot, double probability) {
                probability = probability * (1 - floor_) + floor_each;
                lump -= probability;
                guess_[slot] = static_cast<Scalar>(probability);
            });
            follow_votes(lump, prior.classes(), votes, labels);
        }
        return guess_;
    }

private:
    /// A vote is taken to be right two times in three, and otherwise to name any other class.
    static constexpr double right_odds = 2;
    /// With very few classes a vote would then be worth so little that the guess only repeated the classifier.
    static constexpr double least_vote_odds = 8;
    /// With many, wrong votes still fall among some ten look-alikes.
    static constexpr double most_vote_odds = 20;
    /// So many whole votes can be multiplied in one by one, without overflow.
    static constexpr double few_votes = 4;
    /// A smaller factor counts as 0, so that no denormal numbers, which are slow, get into the counts.
    static constexpr double least_factor = 1e-20;

    /// The weight of the votes for each candidate.
    std::span<const double> tally(std::span<const Vote> votes, std::span<const ClassId> labels) {
        tally_.assign(labels.size() + 1, 0);
        for (const Vote& vote : votes) {
            tally_[slot_of(labels, vote.label)] += vote.weight;
        }
        return std::span(tally_).first(labels.size());
    }

    void follow_votes(double lump, std::size_t classes, std::span<const Vote> votes, std::span<const ClassId> labels) {
        const double odds =
            std::clamp(right_odds * (static_cast<double>(classes) - 1), least_vote_odds, most_vote_odds);
        if (const double total = total_weight(votes);
            total <= few_votes && total == static_cast<double>(votes.size())) {
            for (const Vote& vote : votes) {
                if (const std::size_t slot = slot_of(labels, vote.label); slot < labels.size()) {
                    guess_[slot] *= static_cast<Scalar>(odds);
                }
            }
        } else {
            const auto weights = tally(votes, labels);
            const double most = std::ranges::max(weights);  // All are measured against it, so that nothing overflows.
            const double unvoted = std::pow(odds, -most);
            for (std::size_t slot = 0; slot < labels.size(); ++slot) {
                const double factor = weights[slot] == 0 ? unvoted : std::pow(odds, weights[slot] - most);
                guess_[slot] = static_cast<Scalar>(factor < least_factor ? 0 : guess_[slot] * factor);
            }
            lump *= unvoted;
        }
        const auto scale = static_cast<Scalar>(1 / std::accumulate(guess_.begin(), guess_.end(), std::abs(lump)));
        for (Scalar& value : guess_) {
            value *= scale;
        }
    }

    double floor_;
    std::vector<Scalar> guess_;
    std::vector<double> tally_;
};

}  // namespace crowdsage::detail
