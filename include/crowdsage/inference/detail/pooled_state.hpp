#pragma once

#include <algorithm>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/candidates.hpp>
#include <crowdsage/inference/detail/pooled_vote.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// The weight of one annotator's quiz answers that named `label` when the truth was `true_class`.
struct QuizCell {
    ClassId label;
    ClassId true_class;
    double weight;
};

/// What the fit knew of an item besides its votes.
struct ItemFacts {
    ClassId known = no_class;
    ClassId classifier_top = no_class;  // no_class if it has no classifier.

    [[nodiscard]] bool classified() const noexcept { return classifier_top != no_class; }
    [[nodiscard]] bool informed(std::span<const Vote> votes) const noexcept {
        return known != no_class || !votes.empty();
    }

    /// Whether the votes say anything about their voters. One that nothing can contradict would always seem right.
    [[nodiscard]] bool checks(std::span<const Vote> votes) const noexcept {
        return !votes.empty() &&
               (known != no_class || classified() || votes.front().annotator != votes.back().annotator);
    }
};

/// A model drops counts and beliefs below this.
inline constexpr float negligible = 1e-3F;

/// All that a fitted pooled model holds. Tables may be shorter than the caller's sizes, or empty.
struct PooledState {
    PooledParameters parameters;
    Overall overall;
    CandidateRule rule;
    std::vector<ClassCounts> classes;
    Groups<ClassProbability<float>> crowd_errors;  // By answer: the count for each true class.
    std::vector<Inattention> inattention;          // By annotator.
    Groups<QuizCell> quizzes;                      // By annotator, ordered by label and true class.
    std::vector<ItemFacts> items;
    Groups<Vote> votes;  // By item.
    Groups<ClassProbability<float>>
        beliefs;  // By item: the posterior behind the counts, which takes votes as independent.
};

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
        std::ranges::sort(raw[annotator], [&](const QuizCell& a, const QuizCell& b) {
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

/// The run of entries with this label in a range sorted by label.
template <class Entry>
std::span<const Entry> with_label(std::span<const Entry> sorted, ClassId label) {
    const auto found = std::ranges::equal_range(sorted, label, {}, &Entry::label);
    return {found.begin(), found.end()};
}

}  // namespace crowdsage::detail
