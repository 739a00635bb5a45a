#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled_sample.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// One worker's half of an iteration: for each annotator, counts their answers under the current beliefs, and writes
/// the probability of each of their votes under each candidate, given their other votes. An annotator's confusion
/// exists only here, in one row of space per class, and only while it is their turn.
template <class Scalar>
class AnnotatorSweep {
    using Arrays = PooledArrays<Scalar>;
    using Slot = typename Arrays::Slot;

public:
    /// Votes on classes that their voter has had in quizzes, and the others.
    struct Totals {
        Score<double> trained;
        Score<double> untrained;

        void operator+=(const Totals& other) {
            trained += other.trained;
            untrained += other.untrained;
        }
    };

    /// `first` says that no sweep over items has yet left its predictions. `sample` may be null.
    Totals run(Arrays& arrays, std::size_t shift, bool first, PooledSample<Scalar>* sample) {
        arrays_ = &arrays;
        sample_ = sample;
        rows_.resize(arrays.classes());
        log_ease_ = static_cast<Scalar>(std::log(arrays.state.parameters.ease_odds));
        Totals totals;
        for (std::size_t annotator = arrays.layout.shifts[shift]; annotator < arrays.layout.shifts[shift + 1];
             ++annotator) {
            const std::span<const Ballot> ballots = arrays.layout.ballots[annotator];
            if (!ballots.empty()) {
                const std::span<const QuizCell> quizzes = arrays.state.quizzes[annotator];
                count(ballots, quizzes);
                weigh_attention(ballots, first, arrays.state.inattention[annotator]);
                for_label_runs(ballots,
                               [&](std::span<const Ballot> run) { score_run(run, with_label(quizzes, run[0].label)); });
                clear(ballots, quizzes);
                totals += {counts_.trained, counts_.untrained};
            }
        }
        return totals;
    }

private:
    struct Row {
        Score<double> votes;
        double same_votes = 0;
        Score<Scalar> quizzes;
        Scalar same_quizzes = 0;
    };

    [[nodiscard]] std::span<const Slot> slots(const Ballot& ballot) const noexcept {
        return {arrays_->slots.data() + ballot.slot, ballot.slots};
    }
    [[nodiscard]] const Scalar* fixed(const Ballot& ballot) const noexcept {
        return arrays_->fixed.data() + ballot.block;
    }

    /// What one vote adds to its annotator's record.
    [[nodiscard]] Totals share(const Ballot& ballot) const noexcept {
        Scalar right = 0;
        Scalar trained_right = 0;
        Scalar trained = 0;
        for (const Slot& slot : slots(ballot)) {
            right += slot.label == ballot.label ? slot.belief : 0;
        }
        if (counts_.quizzes.total() > 0) {
            for (const Slot& slot : slots(ballot)) {
                trained += rows_[index(slot.label)].quizzes.total() > 0 ? slot.belief : 0;
            }
            trained_right = rows_[index(ballot.label)].quizzes.total() > 0 ? right : 0;
        }
        const double weight = fixed(ballot)[Arrays::checked_weight];
        return {
            {weight * trained_right, weight * (trained - trained_right)},
            {weight * (right - trained_right), weight * std::max<double>(1 - trained - (right - trained_right), 0)}};
    }

    void count(std::span<const Ballot> ballots, std::span<const QuizCell> quizzes) {
        counts_ = {};
        for (const QuizCell& cell : quizzes) {
            rows_[index(cell.true_class)].quizzes.add(cell.label == cell.true_class, static_cast<Scalar>(cell.weight));
            counts_.quizzes.add(cell.label == cell.true_class, cell.weight);
        }
        for (const Ballot& ballot : ballots) {
            const Ballot& next = arrays_->layout.ahead(ballot);
            arrays_->prefetch_slots(next.slot, next.slots);
            const Scalar weight = fixed(ballot)[Arrays::checked_weight];
            for (const Slot& slot : slots(ballot)) {
                rows_[index(slot.label)].votes.add(slot.label == ballot.label, weight * slot.belief);
            }
            const Totals own = share(ballot);
            counts_.trained += own.trained;
            counts_.untrained += own.untrained;
        }
    }

    /// How much better each way of not looking explains one vote.
    [[nodiscard]] Inattention::Odds ratios(const Ballot& ballot) const noexcept {
        if (first_ || fixed(ballot)[Arrays::checked_weight] != 1) {
            return {1, 1};
        }
        const double scale = 1 / std::max<double>(arrays_->moving[ballot.block + Arrays::predicted], 1e-12);
        return {fixed(ballot)[Arrays::habit_chance] * scale, fixed(ballot)[Arrays::copy_chance] * scale};
    }

    void weigh_attention(std::span<const Ballot> ballots, bool first, Inattention& inattention) {
        first_ = first;
        if (first) {
            odds_ = inattention.odds(1 - 1 / static_cast<double>(ballots.size()));
            return;
        }
        inattention = {};
        for (std::size_t begin = 0; begin < ballots.size(); begin += 12) {  // So many ratios cannot overflow.
            Inattention::Odds product{1, 1};
            for (const Ballot& ballot : ballots.subspan(begin, std::min<std::size_t>(12, ballots.size() - begin))) {
                const auto ratio = ratios(ballot);
                product = {product.habit * ratio.habit, product.copy * ratio.copy};
            }
            inattention.habit += std::log(product.habit);
            inattention.copy += std::log(product.copy);
        }
        odds_ = inattention.odds();
    }

    /// Scores the annotator's votes for one label.
    void score_run(std::span<const Ballot> run, std::span<const QuizCell> quizzes) {
        const auto for_slots = [&](const auto& visit) {
            for (const Ballot& ballot : run.first(run.size() > 1 ? run.size() : 0)) {
                const Scalar weight = fixed(ballot)[Arrays::checked_weight];
                for (const Slot& slot : slots(ballot)) {
                    visit(rows_[index(slot.label)].same_votes, weight * slot.belief);
                }
            }
        };
        for_slots([](double& same, double weight) { same += weight; });
        for (const QuizCell& cell : quizzes) {
            rows_[index(cell.true_class)].same_quizzes = static_cast<Scalar>(cell.weight);
        }
        for (const Ballot& ballot : run) {
            score(ballot);
        }
        for_slots([](double& same, double /*weight*/) { same = 0; });
        for (const QuizCell& cell : quizzes) {
            rows_[index(cell.true_class)].same_quizzes = 0;
        }
    }

    [[nodiscard]] PairCounts<Scalar> pair(const Slot& slot, bool named, Scalar weight, Scalar crowd) const noexcept {
        const Row& row = rows_[index(slot.label)];
        const double own = weight * slot.belief;
        return {{static_cast<Scalar>(row.votes.right - (named ? own : 0)),
                 static_cast<Scalar>(row.votes.wrong - (named ? 0 : own))},
                row.quizzes,
                std::max(static_cast<Scalar>(row.same_votes - own), Scalar(0)),
                row.same_quizzes,
                crowd};
    }

    void score(const Ballot& ballot) {
        const Scalar* given = fixed(ballot);
        const Totals own = share(ballot);
        const auto ratio = ratios(ballot);
        const Inattention::Odds odds{odds_.habit / ratio.habit, odds_.copy / ratio.copy};
        const VoteCounts vote{{counts_.trained - own.trained, counts_.untrained - own.untrained, counts_.quizzes},
                              ballot.label,
                              ballot.weight,
                              given[Arrays::base],
                              odds.keep(),
                              odds.noise(given[Arrays::habit_chance], given[Arrays::copy_chance])};
        const VoteFormula<Scalar> formula(vote.annotator, vote.base, std::exp(log_ease_ * given[Arrays::sureness]),
                                          arrays_->classes(), arrays_->state.overall, arrays_->state.parameters);
        Scalar* out = arrays_->moving.data() + ballot.block;
        out[Arrays::keep] = static_cast<Scalar>(vote.keep);
        out[Arrays::noise] = static_cast<Scalar>(vote.noise);
        out[Arrays::unlisted] = formula.unlisted();
        const Scalar weight = given[Arrays::checked_weight];
        const Slot* slot = slots(ballot).data();
        for (std::size_t position = 0; position < ballot.slots; ++position) {
            const bool named = slot[position].label == ballot.label;
            out[Arrays::header + position] = formula(
                named, pair(slot[position], named, weight, given[Arrays::header + position]), slot[position].terms);
        }
        if (Case<Scalar>* entry = sample_ != nullptr ? sample_->find(ballot.item) : nullptr) {
            const std::size_t row = ballot.vote - arrays_->layout.votes().offsets[index(ballot.item)];
            entry->votes[row] = vote;
            if (row == 0) {
                entry->ease = given[Arrays::sureness];
            }
            for (std::size_t position = 0; position < ballot.slots; ++position) {
                entry->pairs[row * ballot.slots + position] = pair(slot[position], slot[position].label == ballot.label,
                                                                   weight, given[Arrays::header + position]);
            }
        }
    }

    void clear(std::span<const Ballot> ballots, std::span<const QuizCell> quizzes) {
        if (ballots.size() > rows_.size() / 4) {
            std::ranges::fill(rows_, Row{});
            return;
        }
        for (const Ballot& ballot : ballots) {
            for (const Slot& slot : slots(ballot)) {
                rows_[index(slot.label)].votes = {};
            }
        }
        for (const QuizCell& cell : quizzes) {
            rows_[index(cell.true_class)].quizzes = {};
        }
    }

    Arrays* arrays_ = nullptr;
    PooledSample<Scalar>* sample_ = nullptr;
    std::vector<Row> rows_;  // By true class.
    AnnotatorCounts counts_;
    Inattention::Odds odds_{};
    Scalar log_ease_ = 0;
    bool first_ = true;
};

}  // namespace crowdsage::detail
