#pragma once

// What a campaign keeps of each annotator, apart from their votes and skills.

#include <algorithm>
#include <array>
#include <crowdsage/campaign/detail/state/sorted_set.hpp>
#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace crowdsage::detail {

struct SessionState {
    static constexpr std::uint32_t unanswered = 0xffffffff;

    std::uint64_t number = 0;
    ItemId item{};
    std::vector<SessionQuiz> quizzes;
    std::vector<std::uint32_t> points;  // By position among all the questions.

    /// The position of a quiz's first question.
    [[nodiscard]] std::size_t start_of(std::size_t quiz) const {
        std::size_t position = 0;
        while (quiz > 0) {
            position += quizzes.at(--quiz).questions.size();
        }
        return position;
    }
    [[nodiscard]] bool finished() const noexcept { return std::ranges::count(points, unanswered) == 0; }
};

struct AnnotatorState {
    SortedSet<ItemId> seen;    // The items that the annotator has held, skipped or voted on.
    SortedSet<ItemId> lapsed;  // The items that the annotator held as a task and never answered.
    std::vector<Task> leases;  // By item.
    Activity activity;
    double right_answers = 0;  // The weight of the right quiz answers.
    AccountStatus status = AccountStatus::active;
    std::uint64_t points = 0;
    std::uint32_t quiz_answers = 0;
    std::uint32_t votes = 0;
    Expertise expertise = Expertise::beginner;
    std::array<SessionState, 2> sessions;  // By SessionKind.

    /// Whether the annotator holds the item, or has skipped it or voted on it.
    [[nodiscard]] bool has_had(ItemId item) const { return seen.contains(item) && !lapsed.contains(item); }
    [[nodiscard]] const SessionState& session(SessionKind kind) const {
        return sessions.at(static_cast<std::size_t>(kind));
    }
    [[nodiscard]] SessionState& session(SessionKind kind) { return sessions.at(static_cast<std::size_t>(kind)); }
};

/// What a ban has set aside.
struct SetAside {
    std::map<ItemId, SetVote> votes;
    std::vector<QuizAnswer> quiz_answers;
};

}  // namespace crowdsage::detail
