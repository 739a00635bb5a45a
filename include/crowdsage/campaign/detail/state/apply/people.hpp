#pragma once

// The changes to annotators: their accounts, points, training, tasks and votes.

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
    AnnotatorState& person = state.edit(change.annotator);
    if (change.status == AccountStatus::erased) {
        check_range("an erased annotator's votes and tasks", person.votes + person.leases.size(), 0, 0);
        person = {};
        state.skills.set(change.annotator, {});
    }
    person.status = change.status;
    state.set_aside.erase(change.annotator);
    if (change.status == AccountStatus::banned) {
        state.set_aside[change.annotator] = {};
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
    AnnotatorState& person = state.edit(quiz.annotator);
    ++person.quiz_answers;
    if (contains(quiz.answer, quiz.true_class)) {
        person.right_answers += quiz.weight / static_cast<double>(quiz.answer.size());
    }
    quiz.annotator = {};
    state.crowd.add_view(quiz);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const AddQuizAnswer& change) {
    const QuizAnswer& quiz = change.quiz;
    state.evidence.add_quiz_answer(quiz);
    count_quiz_answer(state, view(quiz));
    state.history.note(state.number + 1, quiz.annotator, quiz.true_class, quiz.answer, quiz.choices, quiz.weight);
}

/// The remaining answers are counted afresh, as from a snapshot. Subtracting would round differently.
template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const RemoveQuizAnswers& change) {
    const auto& positions = change.positions;
    state.evidence.remove_quiz_answers(Unchecked{}, positions);
    state.counters.quiz_answers -= static_cast<std::uint64_t>(
        std::ranges::lower_bound(positions, state.counters.quiz_answers) - positions.begin());
    state.history.note(state.number + 1, positions);
    state.crowd = ConfusionTensor<Scalar>(Sizes{.classes = state.evidence.classes(), .annotators = 1});
    for (AnnotatorState& person : state.annotators) {
        person.quiz_answers = 0;
        person.right_answers = 0;
    }
    for (std::size_t position = 0; position < state.evidence.quiz_answers(); ++position) {
        count_quiz_answer(state, state.evidence.quiz_answer(position));
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetQuizAnswersAside& change) {
    state.set_aside.at(change.annotator).quiz_answers = change.answers;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const StartSession& change) {
    SessionState session{change.number, change.item, change.quizzes, {}};
    for (const SessionQuiz& quiz : session.quizzes) {
        session.points.insert(session.points.end(), quiz.questions.size(), SessionState::unanswered);
    }
    state.edit(change.annotator).session(change.kind) = std::move(session);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const AddQuestion& change) {
    SessionState& session = state.edit(change.annotator).session(change.kind);
    const auto end = static_cast<std::ptrdiff_t>(session.start_of(change.quiz + 1));
    session.quizzes.at(change.quiz).questions.push_back(change.question);
    session.points.insert(session.points.begin() + end, SessionState::unanswered);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const MarkAnswered& change) {
    state.edit(change.annotator).session(change.kind).points.at(change.position) = change.points;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const EndLease& change) {
    auto& of_item = state.edit(change.item).leases;
    AnnotatorState& person = state.edit(change.annotator);
    const auto lease = place_of(of_item, change.annotator, &Task::annotator);
    if (lease == of_item.end() || lease->annotator != change.annotator) {
        person.seen.insert(change.item);
        if (person.lapsed.contains(change.item)) {
            person.lapsed.erase(change.item);
        }
        return;
    }
    state.expiries.count_ended();
    person.leases.erase(place_of(person.leases, change.item, &Task::item));
    of_item.erase(lease);
    if (of_item.empty()) {
        of_item.shrink_to_fit();
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const LapseLease& change) {
    apply_change(state, EndLease{change.item, change.annotator});
    state.edit(change.annotator).lapsed.insert(change.item);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const StartLease& change) {
    const Task& task = change.task;
    apply_change(state, EndLease{task.item, task.annotator});
    auto& of_item = state.edit(task.item).leases;
    auto& of_annotator = state.edit(task.annotator).leases;
    of_item.insert(place_of(of_item, task.annotator, &Task::annotator), task);
    of_annotator.insert(place_of(of_annotator, task.item, &Task::item), task);
    state.expiries.add(task, state.items);
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetVote& change) {
    const VoteContext seen = change.context.view();
    if (change.group != no_group) {
        state.evidence.add_vote(change.item, change.annotator, change.group, seen);
    } else {
        state.evidence.add_vote(change.item, change.annotator, change.answer, seen);
    }
    apply_change(state, EndLease{change.item, change.annotator});
    state.waiting.erase(change.item);
    ItemState& item = state.edit_evidence(change.item, change.annotator, change.answer, change.group,
                                          change.context.choices, seen.shown, seen.exposed);
    if (state.vote_store.put(item, change)) {
        ++state.edit(change.annotator).votes;
        ++state.all_votes;
    }
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const RemoveVote& change) {
    if (const auto aside = state.set_aside.find(change.annotator); aside != state.set_aside.end()) {
        aside->second.votes.erase(change.item);
        return;
    }
    if (state.votes(change.item).of(change.annotator).empty()) {
        fail("annotator ", change.annotator, " has no vote on item ", change.item);
    }
    ItemState& item = state.edit_evidence(change.item, change.annotator);
    state.evidence.remove_vote(Unchecked{}, change.item, change.annotator, item.voters > 1);
    state.vote_store.erase(change.item, item, change.annotator);
    --state.edit(change.annotator).votes;
    --state.all_votes;
}

template <class Scalar>
void apply_change(CampaignState<Scalar>& state, const SetVoteAside& change) {
    const SetVote& vote = change.vote;
    check_id("item", vote.item, state.items.size());
    state.set_aside.at(vote.annotator).votes[vote.item] = vote;
}

}  // namespace crowdsage::detail
