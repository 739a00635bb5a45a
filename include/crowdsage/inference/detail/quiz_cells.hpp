#pragma once

#include <algorithm>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <cstddef>
#include <cstdint>

// Quiz answers, added up for each annotator.

namespace crowdsage::detail {

/// The weight of one annotator's quiz answers that named `label` when the truth was `true_class`.
struct QuizCell {
    ClassId label;
    ClassId true_class;
    double weight;

    [[nodiscard]] Outcomes<> outcomes() const noexcept { return Outcomes<>::of(label == true_class, weight); }
};

/// Each annotator's cells, ordered by label and true class.
template <class Scalar>
Groups<QuizCell> quiz_cells(const Evidence<Scalar>& evidence, const Parallel& parallel) {
    auto raw = group_by<QuizCell>(
        evidence.annotators(), evidence.quiz_answers(), parallel, [&](std::size_t position, const auto& emit) {
            const QuizAnswerView quiz = evidence.quiz_answer(position);
            for (const ClassId answer : quiz.answer) {
                emit(index(quiz.annotator),
                     QuizCell{answer, quiz.true_class, quiz.weight / static_cast<double>(quiz.answer.size())});
            }
        });
    const auto key = [](const QuizCell& cell) {
        return (std::uint64_t{index(cell.label)} << 32U) | index(cell.true_class);
    };
    const std::size_t grain = std::max<std::size_t>(evidence.annotators() / 64, 16);
    return build_groups<QuizCell>(evidence.annotators(), grain, parallel, [&](std::size_t annotator, auto& cells) {
        std::sort(raw[annotator].begin(), raw[annotator].end(), [&](const QuizCell& a, const QuizCell& b) {
            return key(a) != key(b) ? key(a) < key(b) : a.weight < b.weight;
        });
        const std::size_t first = cells.size();
        for (const QuizCell& cell : raw[annotator]) {
            if (cells.size() > first && key(cells.back()) == key(cell)) {
                cells.back().weight += cell.weight;
            } else {
                cells.push_back(cell);
            }
        }
    });
}

}  // namespace crowdsage::detail
