#pragma once

#include <crowdsage/training/quiz.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/labelling.hpp"

namespace quiz {

using Quizzes = std::vector<crowdsage::Quiz<support::Scalar>>;

/// Above this many classes, a random one is unlikely to resemble an item.
inline constexpr std::size_t many_classes = 100;

/// Each member is the command-line option of that name, or holds several.
struct Request {
    crowdsage::QuizOptions quiz{};
    support::LabellingOptions labelling{};
    std::string item{};
    std::string unlisted = "auto";
    std::uint64_t seed = 0;
};

/// Adds a summary to the notes.
[[nodiscard]] Quizzes draw_quizzes(const support::Dataset& data, const Request& request, std::size_t threads,
                                   support::Notes& notes);

}  // namespace quiz
