#pragma once

#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/candidate_rule.hpp>
#include <crowdsage/inference/detail/pooled/classifier.hpp>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/pooled/witnesses.hpp>
#include <crowdsage/inference/detail/quiz_cells.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <vector>

// What a fit leaves behind. format.hpp saves it, through structs of its own, so this one is free to change.

namespace crowdsage::detail::pooled {

/// Its tables may be shorter than the caller's sizes, or empty. Annotators' statistics are not here: they follow from
/// the contributions, and AnnotatorTables adds them up when they are needed.
struct Model {
    PooledParameters parameters;
    CandidateRule rule;
    CrowdStatistics crowd;
    double first_floor = least_floor;  // The classifier_floor of the first guess.
    EaseScale ease;
    double cold_answers = 0;  // The votes and quiz answers of the last fit that started afresh.

    // By annotator.
    std::vector<Inattention> inattention;
    Groups<QuizCell> quizzes;

    // By item: its contribution.
    std::vector<ItemFacts> facts;
    Groups<Vote> votes;
    Groups<Share<float>> shares;
    Buffer<Shortcuts<float>> ratios;  // Each vote's shortcut_ratios, in the order of the votes.
    bool beliefs_only = false;        // It was saved in version 1, and shares_v1.hpp makes up for what that lacks.

    [[nodiscard]] Inattention inattention_of(AnnotatorId annotator) const noexcept {
        return index(annotator) < inattention.size() ? inattention[index(annotator)] : Inattention{};
    }
};

}  // namespace crowdsage::detail::pooled
