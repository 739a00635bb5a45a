#pragma once

// Training sessions and their answers.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/points.hpp>
#include <crowdsage/campaign/detail/rules/stalling.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/training/choice.hpp>
#include <crowdsage/training/progression.hpp>
#include <crowdsage/training/session.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

[[nodiscard]] inline Session session_report(const SessionState& state) {
    Session session{state.number, state.item, state.quizzes, {}};
    auto points = state.points.begin();
    for (const SessionQuiz& quiz : state.quizzes) {
        auto& answered = session.answered.emplace_back();
        auto& earned = session.points.emplace_back();
        for (; answered.size() < quiz.questions.size(); ++points) {
            answered.push_back(*points != SessionState::unanswered);
            earned.push_back(answered.back() ? *points : 0);
        }
    }
    return session;
}

template <class Scalar>
Session start_session(Journal<Scalar>& journal, AnnotatorId annotator, SessionKind kind, ItemId item,
                      TrainingSession session, const Random& random) {
    const AnnotatorState& annotator_state = journal.state()[annotator];
    const std::uint64_t number = std::max(annotator_state.sessions[0].number, annotator_state.sessions[1].number) + 1;
    journal.put(SetRandom{random.state()});
    journal.put(StartSession{annotator, kind, number, item, std::move(session.quizzes)});
    journal.commit();
    return session_report(session_of(annotator_state, kind));
}

/// Leaves an unfinished session without questions, so that the annotator gets a new one.
template <class Scalar>
void end_session(Journal<Scalar>& journal, AnnotatorId annotator, SessionKind kind) {
    if (const SessionState& session = session_of(journal.state()[annotator], kind); !session.finished()) {
        journal.put(StartSession{annotator, kind, session.number, session.item, {}});
    }
}

/// The same for every session with an open question that is void(quiz, question).
template <class Scalar, class Void>
void end_sessions(Journal<Scalar>& journal, const Void& is_void) {
    for (std::uint32_t id = 0; id < journal.state().annotators.size(); ++id) {
        for (const SessionKind kind : {SessionKind::training, SessionKind::retraining}) {
            const SessionState& session = session_of(journal.state().annotators[id], kind);
            auto points = session.points.begin();
            bool spoilt = false;
            for (const SessionQuiz& quiz : session.quizzes) {
                for (const Question& question : quiz.questions) {
                    spoilt = (*points++ == SessionState::unanswered && is_void(quiz, question)) || spoilt;
                }
            }
            if (spoilt) {
                end_session(journal, AnnotatorId{id}, kind);
            }
        }
    }
}

/// Items that want votes: all that pass the filter, or about `count` at random. Up to half are the first ranked ones.
inline std::vector<ItemId> items_to_train_for(const ItemIndex& shelves, std::size_t count, const TaskFilter& filter,
                                              Random& random) {
    const auto& available = shelves[Demand::available].all;
    const auto& leased = shelves[Demand::leased_out].all;
    std::vector<ItemId> items;
    const auto take = [&](ItemId item) {
        items.insert(items.end(), !filter || filter(item) ? 1 : 0, item);
        return items.size() < count;
    };
    shelves[Demand::available].ranked.visit_from(
        {}, [&](ShelfKey key) { return take(shelved_item(key)) && items.size() < count / 2; });
    for (std::size_t i = 0; i < std::min(count, shelves.size()) && items.size() < count; ++i) {
        const std::size_t rank = shelves.size() <= count ? i : uniform_index(random, shelves.size());
        take(rank < available.size() ? available.at_rank(rank) : leased.at_rank(rank - available.size()));
    }
    if (items.empty() && available.visit_from({}, take)) {  // The filter passes too few to be found by chance.
        leased.visit_from({}, take);
    }
    return items;
}

template <class Scalar>
std::optional<Session> continue_training(Journal<Scalar>& journal, AnnotatorId annotator, double now,
                                         const TaskFilter& filter) {
    const CampaignState<Scalar>& state = journal.state();
    const AnnotatorState& annotator_state = state[annotator];
    check_time("now", now);
    if (const SessionState& current = session_of(annotator_state, SessionKind::training); !current.finished()) {
        return session_report(current);
    }
    const std::size_t teachable = state.examples.teachable().size();
    if (teachable < 2 || !state.active(annotator)) {
        return std::nullopt;
    }
    TrainingOptions options{
        .choice = state.options.training, .min_success = state.options.min_success, .session = state.options.session};
    for (std::size_t& size : options.session.sizes) {
        size = std::min(size, teachable);
    }
    Random random = state.random;
    const Trainee trainee{
        annotator,
        success_threshold(annotator_state.expertise, annotator_state.quiz_answers, state.options.progression), now};
    const std::vector<ItemId> items = items_to_train_for(journal.shelves(), options.sample, filter, random);
    if (items.empty()) {
        return std::nullopt;
    }
    auto chosen =
        choose_session(trainee, state.posterior, items, state.crowd, state.skills, state.examples, random, options);
    put_presence(journal, annotator, now);
    return start_session(journal, annotator, SessionKind::training, chosen->item, std::move(chosen->session), random);
}

/// What practice for an item is drawn from if the host names no cards: the classifier's scores, or else its validated
/// group. No vote shows through.
template <class Scalar>
Distribution<Scalar> public_hints(const CampaignState<Scalar>& state, ItemId item) {
    if (const GroupId group = state[item].standing.group; state.blind(item) && group != no_group) {
        return {Unchecked{}, state.evidence.classes(), {}, 1, {{group, 1}}};
    }
    return Distribution<Scalar>(state.evidence.priors()[item]);
}

template <class Scalar>
std::optional<Session> retrain_for(Journal<Scalar>& journal, ItemId item, AnnotatorId annotator,
                                   std::span<const ClassId> cards) {
    const CampaignState<Scalar>& state = journal.state();
    check_id("item", item, state.items.size());
    check_class_list("card", cards, state.evidence.classes());
    SessionQuiz quiz{state.heirs.classes(cards)};
    std::erase_if(quiz.choices, [&](ClassId label) { return state.examples[label].empty(); });
    const SessionState& current = session_of(state[annotator], SessionKind::retraining);
    if (!current.finished() && current.item == item &&
        (quiz.choices.size() < 2 || std::ranges::is_permutation(quiz.choices, current.quizzes[0].choices))) {
        return session_report(current);
    }
    if (!state.active(annotator) || state.removed(item)) {
        return std::nullopt;
    }
    // A task may have just expired or been settled by others, which is no fault of the caller's.
    if (!state[annotator].seen.contains(item)) {
        fail("annotator ", annotator, " was never given item ", item, "; retraining is for an assigned item");
    }
    RetrainingOptions options = state.options.retraining;
    options.size = std::min(options.size, state.examples.teachable().size());
    if (options.size < 2) {
        return std::nullopt;
    }
    Random random = state.random;
    const bool is_fixed = state.options.training == SessionChoice::random;
    if (quiz.choices.size() < 2) {
        quiz.choices =
            sample_classes(public_hints(state, item), options.size, state.examples, state.taxonomy(), random);
    }
    std::vector<std::size_t> counts;
    for (const ClassId label : quiz.choices) {
        const Practice* practice = find_label(state.skills.practice(annotator), label);
        counts.push_back(is_fixed ? options.questions
                                  : (practice != nullptr && is_mastered(*practice, state.skills) ? 1 : 2));
    }
    write_needed_questions(quiz, state.examples, counts, options.questions, random);
    return start_session(journal, annotator, SessionKind::retraining, item, {{std::move(quiz)}}, random);
}

/// Puts a checked quiz answer, and returns its points.
template <class Scalar>
std::uint64_t put_quiz_answer(Journal<Scalar>& journal, const QuizAnswer& quiz, double now) {
    const Credit credit = credit_for_answer(view(quiz), now);
    journal.put(AddQuizAnswer{quiz});
    journal.put(credit);
    put_presence(journal, quiz.annotator, now);
    return credit.points;
}

/// For a question that the host asked. One that a merge or a split has left without a right or a wrong answer is
/// dropped.
template <class Scalar>
void take_quiz_answer(Journal<Scalar>& journal, const QuizAnswer& given, double now) {
    const CampaignState<Scalar>& state = journal.state();
    check_quiz_answer(view(given), state.evidence.sizes());
    check_time("now", now);
    if (!state.active(given.annotator)) {
        fail("annotator ", given.annotator, " is banned or erased, and cannot answer");
    }
    if (const auto quiz = state.heirs.has_any(view(given)) ? state.heirs.quiz(view(given)) : given) {
        put_quiz_answer(journal, *quiz, now);
        journal.commit();
    }
}

/// A class that has been missed comes back at the end of its quiz, with another example if it has one. That stops at
/// twice the questions that a quiz may start with, or once it is plain that more would not help today. Returns whether
/// it does.
template <class Scalar>
bool put_repeat(Journal<Scalar>& journal, AnnotatorId annotator, SessionKind kind, std::size_t place, ClassId missed) {
    constexpr std::size_t most_of_one_class = 6;
    const CampaignState<Scalar>& state = journal.state();
    const std::vector<Question>& questions = session_of(state[annotator], kind).quizzes[place].questions;
    const auto asked = static_cast<std::size_t>(std::ranges::count(questions, missed, &Question::true_class));
    const std::size_t most =
        kind == SessionKind::training ? state.options.session.questions : state.options.retraining.questions;
    if (state.options.training != SessionChoice::useful || asked >= most_of_one_class || questions.size() >= 2 * most) {
        return false;
    }
    Random random = state.random;
    const std::vector<ExampleId> some = distinct_examples(state.examples[missed], asked + 1, random);
    const auto times_shown = [&](ExampleId example) {
        return std::ranges::count(questions, example, &Question::example);
    };
    journal.put(SetRandom{random.state()});
    journal.put(AddQuestion{annotator, kind, place, {std::ranges::min(some, {}, times_shown), missed}});
    return true;
}

template <class Scalar>
AnswerFeedback answer_question(Journal<Scalar>& journal, AnnotatorId annotator, const QuestionId& id,
                               std::span<const ClassId> answer, double now) {
    const AnnotatorState& annotator_state = journal.state()[annotator];
    const bool training = session_of(annotator_state, SessionKind::training).number == id.session;
    const SessionKind kind = training ? SessionKind::training : SessionKind::retraining;
    const SessionState& session = session_of(annotator_state, kind);
    if (id.session == 0 || session.number != id.session) {
        fail("session is ", id.session, "; it must be annotator ", annotator, "'s latest training or retraining");
    }
    if (session.quizzes.empty()) {
        fail("session ", id.session, " has been ended",
             journal.state().active(annotator) ? "; ask for another" : " by a ban");
    }
    check_range("quiz", id.quiz, 0, session.quizzes.size() - 1);
    const SessionQuiz& quiz = session.quizzes[id.quiz];
    check_range("question", id.question, 0, quiz.questions.size() - 1);
    check_time("now", now);
    QuizAnswer given{annotator, quiz.questions[id.question].true_class, {answer.begin(), answer.end()}, quiz.choices};
    check_quiz_answer(view(given), journal.state().evidence.sizes());
    std::sort(given.choices.begin(), given.choices.end());  // Evidence shares sorted choices between questions.

    const std::size_t position = session.start_of(id.quiz) + id.question;
    bool comes_back = false;
    const bool repeated = session.points[position] != SessionState::unanswered;
    if (!repeated) {
        const auto points = static_cast<std::uint32_t>(put_quiz_answer(journal, given, now));
        journal.put(MarkAnswered{annotator, kind, position, points});
        comes_back = points < points_per_answer && put_repeat(journal, annotator, kind, id.quiz, given.true_class);
        journal.commit();
    }
    return {given.true_class, session.points[position], repeated, session.finished(), comes_back};
}

}  // namespace crowdsage::detail
