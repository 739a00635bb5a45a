#pragma once

#include <crowdsage/inference/detail/class_table.hpp>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/quiz_cells.hpp>
#include <cstddef>
#include <span>

// Adds up one annotator's statistics.

namespace crowdsage::detail::pooled {

/// An annotator's totals and rows, and their cells for one label at a time. No confusion matrix is ever whole: a worker
/// has one of these, and uses it again for the next annotator.
class AnnotatorCounter {
public:
    AnnotatorTotals totals;
    ClassTable<Row<>> rows;                // By true class.
    ClassTable<Cell<>> cells;              // By true class, for the label of start_label().
    ClassTable<Row<>, GroupId> by_parent;  // The sum of the rows of the classes that lie directly under a group.

    /// Starts afresh, from an annotator's quiz answers.
    void start(std::span<const QuizCell> quizzes, std::size_t classes) {
        quizzes_ = quizzes;
        classes_ = classes;
        totals = {};
        rows.reset(classes);
        for (const QuizCell& cell : quizzes) {
            rows.use(cell.true_class).quizzes += cell.outcomes();
            totals.quizzes += cell.outcomes();
        }
    }

    /// Adds a vote to the totals and the rows.
    template <class Real>
    void operator+=(const VoteContribution<Real>& vote) {
        for (std::size_t slot = 0; slot < vote.shares.size(); ++slot) {
            rows.use(vote.shares[slot].label) += vote.row(vote.shares[slot], slot == vote.named);
        }
        totals += part_of_totals(vote);
    }

    /// Adds the rows up by parent. Call it once all the votes are in.
    void sum_by_parent(const Taxonomy& taxonomy) {
        taxonomy_ = &taxonomy;
        by_parent.reset(taxonomy.groups());
        if (taxonomy.groups() == 0) {
            return;
        }
        for (const ClassId label : rows.used()) {
            if (const GroupId parent = taxonomy.parent(label); parent != no_group) {
                Row<>& sum = by_parent.use(parent);
                sum.votes += rows[label].votes;
                sum.quizzes += rows[label].quizzes;
            }
        }
    }

    /// After that: the sum of the rows of the other classes that have the same parent.
    [[nodiscard]] Row<> siblings(ClassId label) const {
        const GroupId parent = taxonomy_->parent(label);
        return parent != no_group ? by_parent[parent].without(rows[label]) : Row<>{};
    }

    /// Starts the cells afresh, from the quiz answers that name this label.
    void start_label(ClassId label) {
        cells.reset(classes_);
        for (const QuizCell& cell : with_label(quizzes_, label)) {
            cells.use(cell.true_class).quizzes = cell.weight;
        }
    }

    /// Adds a vote for that label to the cells.
    template <class Real>
    void add_to_cells(const VoteContribution<Real>& vote) noexcept {
        for (const Share<Real>& share : vote.shares) {
            cells.use(share.label) += vote.cell(share);
        }
    }

    template <class Real>
    [[nodiscard]] VoteOutcomes part_of_totals(const VoteContribution<Real>& vote) const noexcept {
        return vote.totals(!quizzes_.empty(), [this](ClassId label) { return rows[label].trained(); });
    }

private:
    std::span<const QuizCell> quizzes_;
    std::size_t classes_ = 0;
    const Taxonomy* taxonomy_ = nullptr;
};

}  // namespace crowdsage::detail::pooled
