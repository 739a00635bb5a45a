#pragma once

// The changes to annotators: their accounts, points and training.

#include <algorithm>
#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace crowdsage::detail {

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetAnnotator& change) {
    state.edit(change.annotator).expertise = change.expertise;
    state.edit(change.annotator).points = change.points;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetAccount& change) {
    check_range("status", static_cast<int>(change.status), 0, static_cast<int>(AccountStatus::erased));
    AnnotatorState& annotator_state = state.edit(change.annotator);
    if (change.status == AccountStatus::erased) {
        check_range("an erased annotator's votes and tasks", annotator_state.votes + annotator_state.leases.size(), 0,
                    0);
        annotator_state = {};
        state.skills.set(change.annotator, {});
    }
    annotator_state.status = change.status;
    state.held.erase(change.annotator);
    if (change.status == AccountStatus::banned) {
        state.held[change.annotator] = {};
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetActivity& change) {
    state.edit(change.annotator).activity = change.to;
    if (change.to.turned_away) {
        state.last_turned_away = std::max(state.last_turned_away, change.to.last_turned_away);
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const Credit& change) {
    if (change.taken_back) {
        state.skills.remove(change.annotator, change.practice);
    } else {
        state.skills.add(change.annotator, change.practice);
    }
    std::uint64_t& points = state.edit(change.annotator).points;
    points = change.taken_back ? points - std::min(points, change.points) : points + change.points;
}

template <class Scalar>
void count_quiz_answer(CampaignState<Scalar>& state, QuizAnswerView quiz) {
    AnnotatorState& annotator_state = state.edit(quiz.annotator);
    ++annotator_state.quiz_answers;
    if (contains(quiz.answer, quiz.true_class)) {
        annotator_state.right_answers += quiz.weight / static_cast<double>(quiz.answer.size());
    }
    quiz.annotator = {};
    state.crowd.add_view(quiz);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const AddQuizAnswer& change) {
    const QuizAnswer& quiz = change.quiz;
    state.evidence.add_quiz_answer(quiz);
    count_quiz_answer(state, view(quiz));
    state.lineage.note(state.number + 1, quiz.annotator, quiz.true_class, quiz.answer, quiz.choices, quiz.weight);
}

/// What is left is counted afresh, as it is from a snapshot. Subtracting would round differently.
template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const RemoveQuizAnswers& change) {
    const auto& positions = change.positions;
    state.evidence.remove_quiz_answers(Unchecked{}, positions);
    state.upkeep.quiz_answers -=
        static_cast<std::uint64_t>(std::ranges::lower_bound(positions, state.upkeep.quiz_answers) - positions.begin());
    state.lineage.note(state.number + 1, positions);
    state.crowd = ConfusionTensor<Scalar>(Sizes{.classes = state.evidence.classes(), .annotators = 1});
    for (AnnotatorState& annotator_state : state.annotators) {
        annotator_state.quiz_answers = 0;
        annotator_state.right_answers = 0;
    }
    for (std::size_t position = 0; position < state.evidence.quiz_answers(); ++position) {
        count_quiz_answer(state, state.evidence.quiz_answer(position));
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const HoldQuizAnswers& change) {
    state.held.at(change.annotator).quiz_answers = change.answers;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const StartSession& change) {
    SessionState session{change.number, change.item, change.quizzes, {}};
    for (const SessionQuiz& quiz : session.quizzes) {
        session.points.insert(session.points.end(), quiz.questions.size(), SessionState::unanswered);
    }
    state.edit(change.annotator).sessions.at(static_cast<std::size_t>(change.kind)) = std::move(session);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const AddQuestion& change) {
    SessionState& session = state.edit(change.annotator).sessions.at(static_cast<std::size_t>(change.kind));
    const auto end = static_cast<std::ptrdiff_t>(session.start_of(change.quiz + 1));
    session.quizzes.at(change.quiz).questions.push_back(change.question);
    session.points.insert(session.points.begin() + end, SessionState::unanswered);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const MarkAnswered& change) {
    state.edit(change.annotator).sessions.at(static_cast<std::size_t>(change.kind)).points.at(change.position) =
        change.points;
}

}  // namespace crowdsage::detail
