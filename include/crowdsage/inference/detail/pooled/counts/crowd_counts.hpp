#pragma once

#include <crowdsage/inference/detail/pooled/counts/shared_list.hpp>
#include <crowdsage/inference/detail/pooled/counts/sparse_map.hpp>
#include <crowdsage/inference/detail/pooled/counts/terms.hpp>
#include <cstddef>
#include <vector>

// What is counted of each class, over all annotators.
namespace crowdsage::detail::pooled {

/// Totals by class, and a sparse table by two classes. A class that is newer than the counts has nothing.
template <class Total, class Cell>
struct ClassCounts {
    std::vector<Total> classes;
    SharedList<SparseMap<ClassId, Cell>, 8> rows;

    void resize(std::size_t size) {
        classes.resize(size);
        rows.grow(size);
    }
    [[nodiscard]] const Total& of(ClassId label) const noexcept { return at_or_empty(classes, index(label)); }
    [[nodiscard]] const auto& row(ClassId label) const noexcept { return rows[index(label)]; }
};

struct ClassTotals {
    double named = 0;    ///< The votes for it.
    double items = 0;    ///< The items with votes that the first guess gives it.
    Outcomes<> answers;  ///< The crowd's answers to those items, and to its quiz questions.

    void operator+=(const ClassTotals& more) noexcept {
        named += more.named;
        items += more.items;
        answers += more.answers;
    }
};

/// The rows have the wrong answers, by answer and then true class.
struct CrowdCounts : ClassCounts<ClassTotals, double> {
    /// Adds an item with the sign 1, and takes it out with -1.
    void add(const Contribution& item, double sign) {
        for (const VoteRecord& vote : item.votes) {
            if (vote.taxon.is_class()) {
                classes[index(vote.taxon.label())].named += sign * coarse(vote.weight);
            }
        }
        answers_.read(item);
        for (std::size_t slot = 0; slot < item.shares.size(); ++slot) {
            classes[index(item.labels[slot])].items += sign * fine(item.shares[slot].guess);
            for (const std::size_t answer : answers_.answers()) {
                add_answers({item.labels[slot], item.labels[answer]}, sign * answers_(slot, answer));
            }
        }
    }

    void add(const QuizRecord& quiz, double sign) {
        add_answers({quiz.truth, quiz.answer}, sign * coarse(quiz.weight));
    }

private:
    void add_answers(Mistake cell, double count) {
        classes[index(cell.truth)].answers += Outcomes<>::of(cell.answer == cell.truth, count);
        if (count != 0 && cell.answer != cell.truth) {
            rows.edit(index(cell.answer)).at(cell.truth) += count;
        }
    }

    CrowdAnswers answers_;
};

struct ClassifierTotals {
    double led = 0;     ///< The judged items on which it is the classifier's best class.
    Verdicts verdicts;  ///< On all judged items.

    void operator+=(const ClassifierTotals& more) noexcept {
        led += more.led;
        verdicts += more.verdicts;
    }
};

/// The rows are by the classifier's best class, and then any class.
struct ClassifierCounts : ClassCounts<ClassifierTotals, Verdicts> {
    /// Adds an item with the sign 1, and takes it out with -1.
    void add(const Contribution& item, double sign) {
        if (item.facts.judged && item.facts.best != no_class) {
            classes[index(item.facts.best)].led += sign;
            for (std::size_t slot = 0; slot < item.shares.size(); ++slot) {
                rows.edit(index(item.facts.best)).at(item.labels[slot]) += verdicts_of(item.shares[slot], sign);
                classes[index(item.labels[slot])].verdicts += verdicts_of(item.shares[slot], sign);
            }
        }
    }
};

}  // namespace crowdsage::detail::pooled
