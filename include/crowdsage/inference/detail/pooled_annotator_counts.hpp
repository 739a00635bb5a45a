#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled_arrays.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// Votes on classes that their voter has had in quizzes, and the others.
struct VoteScores {
    Score<double> trained;
    Score<double> untrained;

    void operator+=(const VoteScores& other) {
        trained += other.trained;
        untrained += other.untrained;
    }
};

/// One annotator's counts under the current beliefs. An annotator's confusion exists only here, in one row of space
/// per class that is used again for the next annotator.
template <class Scalar>
class CountedAnnotator {
    using Arrays = PooledArrays<Scalar>;

public:
    using Slot = typename Arrays::Slot;

    /// Their answers to one true class.
    struct Row {
        double right = 0;
        double wrong = 0;
        double same = 0;     // Those that name the label whose votes are being visited.
        double quizzes = 0;  // The full weight of the quiz answers among them.
    };

    /// Counts, with each quiz answer worth `quiz_weight` votes. `first` says that no sweep over items has yet left its
    /// predictions, so the annotator's inattention stays as it is.
    VoteScores load(Arrays& arrays, std::size_t annotator, double quiz_weight, bool first) {
        arrays_ = &arrays;
        ballots_ = arrays.layout.ballots[annotator];
        quizzes_ = arrays.state.quizzes[annotator];
        quiz_weight_ = quiz_weight;
        first_ = first;
        rows_.resize(arrays.classes());
        count();
        weigh_attention(arrays.state.inattention[annotator]);
        return {counts_.trained, counts_.untrained};
    }

    /// Leaves the rows empty for the next annotator.
    void clear() {
        if (pairs_ > 4 * rows_.size()) {
            std::ranges::fill(rows_, Row{});
            return;
        }
        for (const Ballot& ballot : ballots_) {
            for (const Slot& slot : slots(ballot)) {
                rows_[index(slot.label)] = {};
            }
        }
        for (const QuizCell& cell : quizzes_) {
            rows_[index(cell.true_class)] = {};
        }
    }

    /// Calls visit(ballot) for each vote that is wanted, with Row::same set for its label.
    template <class Wanted, class Visit>
    void for_ballots(const Wanted& wanted, const Visit& visit) {
        auto quiz = quizzes_.begin();
        for_label_runs(ballots_, [&](std::span<const Ballot> run) {
            if (std::none_of(run.begin(), run.end(), wanted)) {
                return;
            }
            const auto names = [label = run[0].label](const QuizCell& cell) { return cell.label == label; };
            quiz = std::find_if(quiz, quizzes_.end(), [&](const QuizCell& cell) { return cell.label >= run[0].label; });
            same_quizzes_ = {quiz, std::find_if_not(quiz, quizzes_.end(), names)};
            for (const QuizCell& cell : same_quizzes_) {
                rows_[index(cell.true_class)].same = quiz_weight_ * cell.weight;
            }
            alone_ = run.size() == 1;
            for_same(run, [](double& same, double share) { same += share; });
            for (const Ballot& ballot : run) {
                if (wanted(ballot)) {
                    visit(ballot);
                }
            }
            for_same(run, [](double& same, double /*share*/) { same = 0; });
            for (const QuizCell& cell : same_quizzes_) {
                rows_[index(cell.true_class)].same = 0;
            }
        });
    }

    [[nodiscard]] std::span<const Slot> slots(const Ballot& ballot) const noexcept {
        return {arrays_->slots.data() + ballot.slot, ballot.slots};
    }
    [[nodiscard]] const Scalar* fixed(const Ballot& ballot) const noexcept {
        return arrays_->fixed.data() + ballot.block;
    }
    [[nodiscard]] const Row* rows() const noexcept { return rows_.data(); }
    /// The quiz answers that name the label being visited.
    [[nodiscard]] std::span<const QuizCell> same_quizzes() const noexcept { return same_quizzes_; }
    /// The weight with which the vote being visited is in Row::same. The only vote for its label is left out already.
    [[nodiscard]] double weight_in_same(const Ballot& ballot) const noexcept {
        return alone_ ? 0 : fixed(ballot)[Arrays::checked_weight];
    }

    /// What the annotator's other votes say of this one.
    [[nodiscard]] VoteCounts without(const Ballot& ballot) const noexcept {
        const Scalar* given = fixed(ballot);
        const VoteScores own = share(ballot);
        const auto ratio = ratios(ballot);
        const Inattention::Odds odds{odds_.habit / ratio.habit, odds_.copy / ratio.copy};
        return {{counts_.trained - own.trained, counts_.untrained - own.untrained, counts_.quizzes},
                ballot.label,
                ballot.weight,
                given[Arrays::base],
                odds.keep(),
                odds.noise(given[Arrays::habit_chance], given[Arrays::copy_chance])};
    }

private:
    template <class Change>
    void for_same(std::span<const Ballot> run, const Change& change) {
        for (const Ballot& ballot : run.first(alone_ ? 0 : run.size())) {
            const double weight = fixed(ballot)[Arrays::checked_weight];
            for (const Slot& slot : slots(ballot)) {
                change(rows_[index(slot.label)].same, weight * slot.belief);
            }
        }
    }

    /// What one vote adds to its annotator's record.
    [[nodiscard]] VoteScores share(const Ballot& ballot) const noexcept {
        const double weight = fixed(ballot)[Arrays::checked_weight];
        const double right = ballot.named < ballot.slots ? slots(ballot)[ballot.named].belief : 0;
        if (quizzes_.empty()) {
            return {{}, {weight * right, weight * positive(1 - right)}};
        }
        const auto met = [&](ClassId label) { return static_cast<int>(rows_[index(label)].quizzes > 0); };
        double trained = 0;
        for (const Slot& slot : slots(ballot)) {
            trained += static_cast<Scalar>(met(slot.label)) * slot.belief;
        }
        const double trained_right = met(ballot.label) * right;
        return {{weight * trained_right, weight * (trained - trained_right)},
                {weight * (right - trained_right), weight * positive(1 - trained - (right - trained_right))}};
    }

    void count() {
        counts_ = {};
        pairs_ = 0;
        for (const QuizCell& cell : quizzes_) {
            const double right = static_cast<int>(cell.label == cell.true_class) * cell.weight;
            Row& row = rows_[index(cell.true_class)];
            row.right += quiz_weight_ * right;
            row.wrong += quiz_weight_ * (cell.weight - right);
            row.quizzes += cell.weight;
            counts_.quizzes += {right, cell.weight - right};
        }
        for (const Ballot& ballot : ballots_) {
            const Ballot& next = arrays_->layout.ahead(ballot);
            arrays_->prefetch_slots(next.slot, next.slots);
            const double weight = fixed(ballot)[Arrays::checked_weight];
            for (const Slot& slot : slots(ballot)) {
                rows_[index(slot.label)].wrong += weight * slot.belief;
            }
            const VoteScores own = share(ballot);
            const double right = own.trained.right + own.untrained.right;
            rows_[index(ballot.label)].wrong -= right;
            rows_[index(ballot.label)].right += right;
            counts_.trained += own.trained;
            counts_.untrained += own.untrained;
            pairs_ += ballot.slots;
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

    void weigh_attention(Inattention& inattention) {
        if (first_) {
            odds_ = inattention.odds(1 - 1 / static_cast<double>(ballots_.size()));
            return;
        }
        inattention = {};
        for (std::size_t begin = 0; begin < ballots_.size(); begin += 12) {  // So many ratios cannot overflow.
            Inattention::Odds product{1, 1};
            for (const Ballot& ballot : ballots_.subspan(begin, std::min<std::size_t>(12, ballots_.size() - begin))) {
                const auto ratio = ratios(ballot);
                product = {product.habit * ratio.habit, product.copy * ratio.copy};
            }
            inattention.habit += std::log(product.habit);
            inattention.copy += std::log(product.copy);
        }
        odds_ = inattention.odds();
    }

    Arrays* arrays_ = nullptr;
    std::span<const Ballot> ballots_;
    std::span<const QuizCell> quizzes_;
    std::span<const QuizCell> same_quizzes_;
    std::vector<Row> rows_;  // By true class.
    AnnotatorCounts counts_;
    Inattention::Odds odds_{};
    std::size_t pairs_ = 0;
    double quiz_weight_ = 0;
    bool first_ = true;
    bool alone_ = true;
};

}  // namespace crowdsage::detail
