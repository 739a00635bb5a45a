#pragma once

#include <crowdsage/inference/detail/pooled/model/item.hpp>
#include <cstddef>
#include <utility>
#include <vector>

namespace crowdsage::detail::pooled {

/// What an update changes in a model's counts. Its size follows the new evidence.
struct Patch {
    std::size_t items = 0;  ///< The sizes afterwards.
    std::size_t annotators = 0;
    std::vector<std::pair<ItemId, OwnedContribution>> changed{};
    std::vector<QuizRecord> quizzes{};     ///< The new quiz answers.
    std::vector<AnnotatorId> forgotten{};  ///< Annotators whose quiz answers go. `changed` takes their votes out.
};

}  // namespace crowdsage::detail::pooled
