#pragma once

#include <crowdsage/core/answers.hpp>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/taxa/statistics.hpp>
#include <crowdsage/inference/detail/pooled/witnesses.hpp>
#include <crowdsage/inference/detail/quiz_cells.hpp>
#include <cstddef>
#include <vector>

// What an update changes in a model. Its size follows the new evidence.

namespace crowdsage::detail::pooled {

/// An item's new contribution, as in Model.
struct ItemPatch {
    ItemId item{};
    ItemFacts facts;
    std::vector<Vote> votes;
    std::vector<Witness> witnesses;
    std::vector<Share<float>> shares;
    std::vector<GroupVote> group_votes;
    std::vector<GroupRecord<float>> group_outcomes;
    /// The classifier's scores, if ItemFacts::checked_top() has changed.
    std::vector<ClassWeight<float>> scores;
};

struct QuizPatch {
    AnnotatorId annotator{};
    QuizCell cell{};
};

struct Patch {
    std::size_t items = 0;  // The sizes afterwards.
    std::size_t annotators = 0;
    std::vector<ItemPatch> changed;
    std::vector<QuizPatch> quizzes;      // They are added.
    std::vector<AnnotatorId> forgotten;  // Their quiz answers go. `changed` has taken their votes out.
};

}  // namespace crowdsage::detail::pooled
