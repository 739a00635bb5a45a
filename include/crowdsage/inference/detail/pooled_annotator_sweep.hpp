#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled_annotator_counts.hpp>
#include <crowdsage/inference/detail/pooled_sample.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// One worker's half of an iteration: for each annotator, counts their answers under the current beliefs, and writes
/// the probability of each of their votes under each candidate, given their other votes.
template <class Scalar>
class AnnotatorSweep {
    using Arrays = PooledArrays<Scalar>;
    using Slot = typename Arrays::Slot;

public:
    /// `first` is as in CountedAnnotator::load.
    VoteScores score(Arrays& arrays, std::size_t shift, bool first) {
        const PooledParameters& parameters = arrays.state.parameters;
        const CrowdTerms<Scalar> crowd(parameters, arrays.state.overall, arrays.classes());
        const auto log_ease = static_cast<Scalar>(std::log(parameters.ease_odds));
        return for_annotators(arrays, shift, parameters.quiz_weight, first, [&](std::size_t annotator) {
            const bool beyond_cache = arrays.layout.ballots[annotator].size() > 1000;
            counted_.for_ballots([](const Ballot& /*ballot*/) { return true; },
                                 [&](const Ballot& ballot) {
                                     if (beyond_cache) {
                                         const Ballot& next = arrays.layout.ahead(ballot);
                                         arrays.prefetch_slots(next.slot, next.slots);
                                     }
                                     score_vote(ballot, crowd, log_ease, arrays.moving.data() + ballot.block);
                                 });
        });
    }

    /// Writes the counts behind the sample's votes instead, so that they can be scored under other parameters.
    VoteScores record(Arrays& arrays, std::size_t shift, bool first, PooledSample<Scalar>& sample) {
        quizzes_.resize(arrays.classes());
        return for_annotators(arrays, shift, 0, first, [&](std::size_t annotator) {
            const std::span<const QuizCell> cells = arrays.state.quizzes[annotator];
            for (const QuizCell& cell : cells) {
                quizzes_[index(cell.true_class)].score.add(cell.label == cell.true_class,
                                                           static_cast<Scalar>(cell.weight));
            }
            counted_.for_ballots([&](const Ballot& ballot) { return sample.has(ballot.item); },
                                 [&](const Ballot& ballot) {
                                     record_vote(ballot,
                                                 ballot.vote - arrays.layout.votes().offsets[index(ballot.item)],
                                                 sample[ballot.item]);
                                 });
            std::ranges::for_each(cells, [&](const QuizCell& cell) { quizzes_[index(cell.true_class)] = {}; });
        });
    }

private:
    struct QuizRow {
        Score<Scalar> score;
        Scalar same = 0;
    };

    template <class Visit>
    VoteScores for_annotators(Arrays& arrays, std::size_t shift, double quiz_weight, bool first, const Visit& visit) {
        VoteScores totals;
        for (std::size_t annotator = arrays.layout.shifts[shift]; annotator < arrays.layout.shifts[shift + 1];
             ++annotator) {
            if (!arrays.layout.ballots[annotator].empty()) {
                totals += counted_.load(arrays, annotator, quiz_weight, first);
                visit(annotator);
                counted_.clear();
            }
        }
        return totals;
    }

    void score_vote(const Ballot& ballot, const CrowdTerms<Scalar>& crowd, Scalar log_ease, Scalar* out) const {
        const Scalar* given = counted_.fixed(ballot);
        const VoteCounts vote = counted_.without(ballot);
        const Slot* slots = counted_.slots(ballot).data();
        const Scalar lure = ballot.named < ballot.slots ? slots[ballot.named].lure : 0;
        const VoteFormula<Scalar> formula(vote.annotator, vote.base, lure, std::exp(log_ease * given[Arrays::sureness]),
                                          crowd);
        out[Arrays::keep] = static_cast<Scalar>(vote.keep);
        out[Arrays::noise] = static_cast<Scalar>(vote.noise);
        out[Arrays::unlisted] = formula.unlisted();
        const double weight = given[Arrays::checked_weight];
        const double in_same = counted_.weight_in_same(ballot);
        const auto* rows = counted_.rows();
        // Scoring every candidate as a wrong answer and then correcting one keeps branches out of the loop.
        for (std::size_t position = 0; position < ballot.slots; ++position) {
            const Slot& slot = slots[position];
            const auto& row = rows[index(slot.label)];
            out[Arrays::header + position] =
                formula.wrong({static_cast<Scalar>(row.right),
                               static_cast<Scalar>(std::abs(row.wrong - weight * slot.belief)), row.quizzes > 0},
                              static_cast<Scalar>(row.same - in_same * slot.belief), given[Arrays::header + position],
                              slot.terms, slot.lure);
        }
        if (ballot.named < ballot.slots) {
            const Slot& slot = slots[ballot.named];
            const auto& row = rows[index(slot.label)];
            out[Arrays::header + ballot.named] =
                formula.right({static_cast<Scalar>(std::abs(row.right - weight * slot.belief)),
                               static_cast<Scalar>(std::abs(row.wrong)), row.quizzes > 0},
                              slot.terms);
        }
    }

    void record_vote(const Ballot& ballot, std::size_t position_in_item, Case<Scalar>& entry) {
        const Scalar* given = counted_.fixed(ballot);
        entry.votes[position_in_item] = counted_.without(ballot);
        if (position_in_item == 0) {
            entry.ease = given[Arrays::sureness];
        }
        for (const QuizCell& cell : counted_.same_quizzes()) {
            quizzes_[index(cell.true_class)].same = static_cast<Scalar>(cell.weight);
        }
        const double weight = given[Arrays::checked_weight];
        const double in_same = counted_.weight_in_same(ballot);
        PairCounts<Scalar>* pairs = entry.pairs.data() + position_in_item * ballot.slots;
        for (std::size_t position = 0; position < ballot.slots; ++position) {
            const Slot& slot = counted_.slots(ballot)[position];
            const auto& row = counted_.rows()[index(slot.label)];
            const double own_right = static_cast<int>(position == ballot.named) * weight * slot.belief;
            const Score<double> votes =
                Score<double>{row.right, row.wrong} - Score<double>{own_right, weight * slot.belief - own_right};
            const QuizRow& quizzes = quizzes_[index(slot.label)];
            pairs[position] = {{static_cast<Scalar>(votes.right), static_cast<Scalar>(votes.wrong)},
                               quizzes.score,
                               static_cast<Scalar>(positive(row.same - in_same * slot.belief)),
                               quizzes.same,
                               given[Arrays::header + position]};
        }
        for (const QuizCell& cell : counted_.same_quizzes()) {
            quizzes_[index(cell.true_class)].same = 0;
        }
    }

    CountedAnnotator<Scalar> counted_;
    std::vector<QuizRow> quizzes_;  // By true class.
};

}  // namespace crowdsage::detail
