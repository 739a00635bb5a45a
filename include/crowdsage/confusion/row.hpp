#pragma once

// The answers that were given to one true class.

#include <algorithm>
#include <concepts>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

namespace crowdsage {

/// What is expected of an annotator on a class before any of their answers.
struct ConfusionPrior {
    /// The chance of a right answer without training; the paper measured 2.5% among 1,000 classes.
    /// Raising it lets people with little evidence qualify for items.
    double accuracy = 0.025;
    /// How many answers `accuracy` is worth. Raising it asks for more evidence before a class counts as learned.
    double strength = 1;

    friend bool operator==(const ConfusionPrior&, const ConfusionPrior&) = default;
};

/// The evidence on one answer to one true class.
template <std::floating_point Scalar>
struct ConfusionCell {
    ClassId label{};     ///< The class that could be given as the answer.
    Scalar accepts = 0;  ///< The weight of answers that named this class.
    Scalar rejects = 0;  ///< The weight of all answers that had this class on offer and did not name it.

    friend bool operator==(const ConfusionCell&, const ConfusionCell&) = default;
};

/// The evidence on one true class, from one annotator or from the whole crowd.
template <std::floating_point Scalar>
struct ConfusionRow {
    /// The class that the answers should have named.
    ClassId true_class{};
    /// The weight of all answers, which is the sum of the accepts.
    Scalar total = 0;
    /// The rejects of each class that has no cell: the weight of answers that had all classes on offer.
    Scalar default_rejects = 0;
    /// The classes that were named, or listed among the choices, in rising order.
    std::vector<ConfusionCell<Scalar>> cells{};

    /// The cell of any class, listed or not.
    [[nodiscard]] ConfusionCell<Scalar> operator[](ClassId label) const noexcept {
        const auto* cell = detail::find_label(cells, label);
        return cell != nullptr ? *cell : ConfusionCell<Scalar>{label, 0, default_rejects};
    }

    friend bool operator==(const ConfusionRow&, const ConfusionRow&) = default;
};

namespace detail {

inline void check_prior(const ConfusionPrior& prior) {
    check_probability("the prior's accuracy", prior.accuracy);
    check_positive("the prior's strength", prior.strength);
}

[[nodiscard]] inline double smoothed_accuracy(double right, double answered, const ConfusionPrior& prior) noexcept {
    return (right + prior.strength * prior.accuracy) / (answered + prior.strength);
}

/// The entry with the label of `blank` in a vector sorted by label; `blank` is inserted if there is none.
template <class Entry>
Entry& find_or_insert(std::vector<Entry>& sorted, const Entry& blank) {
    const auto place = std::lower_bound(sorted.begin(), sorted.end(), blank, by_label);
    return place != sorted.end() && place->label == blank.label ? *place : *sorted.insert(place, blank);
}

template <class Scalar>
void add_answer(ConfusionRow<Scalar>& row, const QuizAnswerView& quiz) {
    const auto weight = static_cast<Scalar>(quiz.weight);
    const auto cell = [&row](ClassId label) -> ConfusionCell<Scalar>& {
        return find_or_insert(row.cells, {label, 0, row.default_rejects});
    };
    for (const ClassId label : quiz.answer) {
        cell(label).accepts += weight / static_cast<Scalar>(quiz.answer.size());
    }
    for (const ClassId label : quiz.choices) {
        cell(label).rejects += contains(quiz.answer, label) ? 0 : weight;
    }
    if (quiz.choices.empty()) {
        for (auto& offered : row.cells) {
            offered.rejects += contains(quiz.answer, offered.label) ? 0 : weight;
        }
        row.default_rejects += weight;
    }
    row.total += weight;
}

template <class Scalar>
void add_row(ConfusionRow<Scalar>& row, const ConfusionRow<Scalar>& other) {
    std::vector<ConfusionCell<Scalar>> cells;
    std::set_union(row.cells.begin(), row.cells.end(), other.cells.begin(), other.cells.end(),
                   std::back_inserter(cells), by_label);
    for (auto& cell : cells) {
        const auto mine = row[cell.label];
        const auto theirs = other[cell.label];
        cell = {cell.label, mine.accepts + theirs.accepts, mine.rejects + theirs.rejects};
    }
    row.cells = std::move(cells);
    row.total += other.total;
    row.default_rejects += other.default_rejects;
}

/// The mean of the row's Dirichlet posterior. The prior spreads its errors evenly.
template <class Scalar>
Distribution<Scalar> expected_answers(const ConfusionRow<Scalar>& row, std::size_t classes,
                                      const ConfusionPrior& prior) {
    check_prior(prior);
    const double right = classes > 1 ? prior.accuracy : 1;
    const double wrong = classes > 1 ? (1 - right) / static_cast<double>(classes - 1) : 0;
    const auto mean = [&](double accepts, double share) {
        return (accepts + prior.strength * share) / (row.total + prior.strength);
    };
    std::vector<ClassProbability<Scalar>> listed;
    for (const auto& cell : row.cells) {
        if (cell.accepts > 0) {
            listed.push_back({cell.label, static_cast<Scalar>(mean(cell.accepts, wrong))});
        }
    }
    find_or_insert(listed, {row.true_class, 0}).probability =
        static_cast<Scalar>(mean(row[row.true_class].accepts, right));
    const auto rest = static_cast<Scalar>(mean(0, wrong) * static_cast<double>(classes - listed.size()));
    return {Unchecked{}, classes, std::move(listed), rest};
}

}  // namespace detail
}  // namespace crowdsage
