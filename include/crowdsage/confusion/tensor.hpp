#pragma once

// Who mistakes which class for which.

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <algorithm>
#include <concepts>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

namespace crowdsage {

/// Counts of annotator x true class x answer. Only rows and cells with evidence take memory.
/// A refused call changes nothing. Const calls are safe from several threads at once.
template <std::floating_point Scalar = double>
class ConfusionTensor {
public:
    /// The counts for one true class.
    using Row = ConfusionRow<Scalar>;

    /// A tensor of no classes and no annotators.
    ConfusionTensor() = default;
    /// An empty tensor. The number of items is not used.
    explicit ConfusionTensor(const Sizes& sizes) { grow(sizes); }

    /// Counts the evidence's quiz answers. Their order makes no difference, not even to rounding.
    explicit ConfusionTensor(const Evidence<Scalar>& evidence) : ConfusionTensor(evidence.sizes()) {
        auto positions = detail::group_by<std::uint32_t>(
            annotators(), evidence.quiz_answers(), Parallel(), [&](std::size_t position, const auto& emit) {
                emit(index(evidence.quiz_answer(position).annotator), static_cast<std::uint32_t>(position));
            });
        std::vector<QuizAnswerView> answers;
        for (std::size_t annotator = 0; annotator < annotators(); ++annotator) {
            answers.clear();
            for (const std::uint32_t position : positions[annotator]) {
                answers.push_back(evidence.quiz_answer(position));
            }
            std::sort(answers.begin(), answers.end(), [](const auto& a, const auto& b) {
                return std::tuple(a.true_class, a.weight, a.answer.size()) <
                       std::tuple(b.true_class, b.weight, b.answer.size());
            });
            for (const QuizAnswerView& answer : answers) {
                count(answer);
            }
        }
    }

    /// The number of true classes, which is also that of possible answers.
    [[nodiscard]] std::size_t classes() const noexcept { return crowd_.size(); }
    /// The number of annotators, with answers or without.
    [[nodiscard]] std::size_t annotators() const noexcept { return rows_.size(); }

    /// Raises the numbers of classes and annotators; neither may fall.
    void grow(const Sizes& to) {
        detail::check_growth({.classes = classes(), .annotators = annotators()}, to);
        detail::make_room(crowd_, to.classes - classes());
        rows_.resize(to.annotators);
        while (classes() < to.classes) {
            crowd_.push_back({.true_class = static_cast<ClassId>(classes())});
        }
    }

    /// Counts an answer: an accept shared by the classes named, and a reject for each other class on offer.
    void add(const QuizAnswer& quiz) { add_view(detail::view(quiz)); }

    /// Counts an answer as add() does, without building vectors.
    void add_view(const QuizAnswerView& quiz) {
        detail::check_quiz_answer(quiz, {.classes = classes(), .annotators = annotators()});
        count(quiz);
    }

    /// Adds another tensor's counts, growing to its sizes where they are larger.
    ConfusionTensor& operator+=(const ConfusionTensor& other) {
        grow({.classes = std::max(classes(), other.classes()),
              .annotators = std::max(annotators(), other.annotators())});
        for (std::size_t annotator = 0; annotator < other.annotators(); ++annotator) {
            for (const Row& added : other.rows_[annotator]) {
                detail::add_row(writable_row(static_cast<AnnotatorId>(annotator), added.true_class), added);
            }
        }
        for (const Row& added : other.crowd_) {
            detail::add_row(crowd_[index(added.true_class)], added);
        }
        return *this;
    }
    /// The counts of both, with the larger of each size.
    [[nodiscard]] friend ConfusionTensor operator+(ConfusionTensor a, const ConfusionTensor& b) {
        a += b;
        return a;
    }

    /// The annotator's rows that have evidence, in rising order of true class. Valid until the tensor changes.
    [[nodiscard]] std::span<const Row> rows(AnnotatorId annotator) const {
        detail::check_id("annotator", annotator, annotators());
        return rows_[index(annotator)];
    }

    /// A copy of one row, which is empty if the annotator never met the class.
    [[nodiscard]] Row row(AnnotatorId annotator, ClassId true_class) const {
        detail::check_id("true class", true_class, classes());
        const auto all = rows(annotator);
        const auto found = place(all, true_class);
        return found != all.end() && found->true_class == true_class ? *found : Row{.true_class = true_class};
    }

    /// The sum of all annotators' rows for a class. Valid until the tensor changes.
    [[nodiscard]] const Row& crowd_row(ClassId true_class) const {
        detail::check_id("true class", true_class, classes());
        return crowd_[index(true_class)];
    }

    /// The annotator's expected answer to an item of this class.
    [[nodiscard]] Distribution<Scalar> expected(AnnotatorId annotator, ClassId true_class,
                                                const ConfusionPrior& prior = {}) const {
        return detail::expected_answers(row(annotator, true_class), classes(), prior);
    }

    /// The crowd's expected answer to an item of this class, with everyone's answers counted together.
    [[nodiscard]] Distribution<Scalar> crowd_expected(ClassId true_class, const ConfusionPrior& prior = {}) const {
        return detail::expected_answers(crowd_row(true_class), classes(), prior);
    }

    /// The annotator's chance of being right on this class: (right + strength * accuracy) / (answered + strength).
    [[nodiscard]] Scalar skill(AnnotatorId annotator, ClassId true_class, const ConfusionPrior& prior = {}) const {
        detail::check_prior(prior);
        const Row counts = row(annotator, true_class);
        return static_cast<Scalar>(detail::smoothed_accuracy(counts[true_class].accepts, counts.total, prior));
    }

    /// The annotator's accepts as true class x answer.
    [[nodiscard]] Eigen::SparseMatrix<Scalar, Eigen::RowMajor> to_sparse(AnnotatorId annotator) const {
        return accepts(rows(annotator));
    }
    /// The crowd's accepts as true class x answer.
    [[nodiscard]] Eigen::SparseMatrix<Scalar, Eigen::RowMajor> crowd_to_sparse() const { return accepts(crowd_); }

    /// The annotator's expected confusion as true class x answer, for few enough classes to hold that.
    [[nodiscard]] Eigen::MatrixX<Scalar> to_dense(AnnotatorId annotator, const ConfusionPrior& prior = {}) const {
        detail::check_id("annotator", annotator, annotators());
        return dense([&](ClassId true_class) { return expected(annotator, true_class, prior); });
    }
    /// The crowd's expected confusion as true class x answer.
    [[nodiscard]] Eigen::MatrixX<Scalar> crowd_to_dense(const ConfusionPrior& prior = {}) const {
        return dense([&](ClassId true_class) { return crowd_expected(true_class, prior); });
    }

    friend bool operator==(const ConfusionTensor&, const ConfusionTensor&) = default;

private:
    template <class Rows>
    static auto place(Rows& sorted, ClassId true_class) {
        return std::partition_point(sorted.begin(), sorted.end(),
                                    [true_class](const Row& entry) { return entry.true_class < true_class; });
    }

    Row& writable_row(AnnotatorId annotator, ClassId true_class) {
        auto& all = rows_[index(annotator)];
        const auto found = place(all, true_class);
        return found != all.end() && found->true_class == true_class ? *found
                                                                     : *all.insert(found, {.true_class = true_class});
    }

    void count(const QuizAnswerView& quiz) {
        detail::add_answer(writable_row(quiz.annotator, quiz.true_class), quiz);
        detail::add_answer(crowd_[index(quiz.true_class)], quiz);
    }

    [[nodiscard]] Eigen::SparseMatrix<Scalar, Eigen::RowMajor> accepts(std::span<const Row> counted) const {
        detail::check_range("the size of the sparse matrix", classes(), 0, std::numeric_limits<int>::max());
        std::vector<Eigen::Triplet<Scalar>> triplets;
        for (const Row& counts : counted) {
            for (const auto& cell : counts.cells) {
                if (cell.accepts > 0) {
                    triplets.emplace_back(static_cast<int>(counts.true_class), static_cast<int>(cell.label),
                                          cell.accepts);
                }
            }
        }
        const auto size = static_cast<Eigen::Index>(classes());
        Eigen::SparseMatrix<Scalar, Eigen::RowMajor> matrix(size, size);
        matrix.setFromTriplets(triplets.begin(), triplets.end());
        return matrix;
    }

    template <class Expected>
    [[nodiscard]] Eigen::MatrixX<Scalar> dense(const Expected& expected_row) const {
        Eigen::MatrixX<Scalar> matrix(classes(), classes());
        for (Eigen::Index true_class = 0; true_class < matrix.rows(); ++true_class) {
            matrix.row(true_class) = expected_row(static_cast<ClassId>(true_class)).to_dense().transpose();
        }
        return matrix;
    }

    std::vector<std::vector<Row>> rows_;
    std::vector<Row> crowd_;
};

}  // namespace crowdsage
