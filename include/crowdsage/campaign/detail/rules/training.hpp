#pragma once

// Training sessions and their answers.

#include <algorithm>
#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/points.hpp>
#include <crowdsage/campaign/detail/rules/stalling.hpp>
#include <crowdsage/training/choice.hpp>
#include <crowdsage/training/progression.hpp>
#include <crowdsage/training/session.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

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
    const AnnotatorState& person = journal.state()[annotator];
    const std::uint64_t number = std::max(person.sessions[0].number, person.sessions[1].number) + 1;
    journal.put(SetRandom{random.state()});
    journal.put(StartSession{annotator, kind, number, item, std::move(session.quizzes)});
    journal.commit();
    return session_report(person.session(kind));
}

/// Leaves an unfinished session without questions, so that the annotator gets a new one.
template <class Scalar>
void end_session(Journal<Scalar>& journal, AnnotatorId annotator, SessionKind kind) {
    if (const SessionState& session = journal.state()[annotator].session(kind); !session.finished()) {
        journal.put(StartSession{annotator, kind, session.number, session.item, {}});
    }
}

/// Ends every session that has an unanswered question for which is_void(quiz, question) holds.
template <class Scalar, class Void>
void end_sessions(Journal<Scalar>& journal, const Void& is_void) {
    for (std::uint32_t id = 0; id < journal.state().annotators.size(); ++id) {
        for (const SessionKind kind : {SessionKind::training, SessionKind::retraining}) {
            const SessionState& session = journal.state().annotators[id].session(kind);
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
inline std::vector<ItemId> items_to_train_for(const ItemIndex& item_index, std::size_t count, const TaskFilter& filter,
                                              Random& random) {
    const auto& available = item_index[Demand::available].all;
    const auto& leased = item_index[Demand::leased_out].all;
    std::vector<ItemId> items;
    const auto take = [&](ItemId item) {
        if (!filter || filter(item)) {
            items.push_back(item);
        }
        return items.size() < count;
    };
    item_index[Demand::available].ranked.visit_from(
        {}, [&](BucketKey key) { return take(item_in_key(key)) && items.size() < count / 2; });
    for (std::size_t i = 0; i < std::min(count, item_index.size()) && items.size() < count; ++i) {
        const std::size_t rank = item_index.size() <= count ? i : uniform_index(random, item_index.size());
        take(rank < available.size() ? available.at_rank(rank) : leased.at_rank(rank - available.size()));
    }
    if (items.empty() && available.visit_from({}, take)) {  // The filter passes too few to be found by chance.
        leased.visit_from({}, take);
    }
    return items;
}

/// The probabilities that retraining draws its classes from if the host names no cards: the classifier's scores, or
/// else the item's validated group. No vote shows through.
template <class Scalar>
Distribution<Scalar> public_hints(const CampaignState<Scalar>& state, ItemId item) {
    if (const GroupId group = state[item].standing.group; state.lacks_prior(item) && group != no_group) {
        return {Unchecked{}, state.evidence.classes(), {}, 1, {{group, 1}}};
    }
    return Distribution<Scalar>(state.evidence.priors()[item]);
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

/// Adds a question on a missed class to the end of its quiz, with another example if there is one, and returns whether
/// it did. Repeats stop at twice the questions that a quiz may start with, or once more would plainly not help today.
template <class Scalar>
bool put_repeat(Journal<Scalar>& journal, AnnotatorId annotator, SessionKind kind, std::size_t place, ClassId missed) {
    constexpr std::size_t most_of_one_class = 6;
    const CampaignState<Scalar>& state = journal.state();
    const std::vector<Question>& questions = state[annotator].session(kind).quizzes[place].questions;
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

}  // namespace detail

template <std::floating_point Scalar>
std::optional<Session> Campaign<Scalar>::next_session(AnnotatorId annotator, double now, const TaskFilter& filter) {
    const detail::AnnotatorState& person = state()[annotator];
    detail::check_time("now", now);
    if (const auto& current = person.session(detail::SessionKind::training); !current.finished()) {
        return detail::session_report(current);
    }
    const std::size_t teachable = state().examples.teachable().size();
    if (teachable < 2 || !state().active(annotator)) {
        return std::nullopt;
    }
    TrainingOptions rules{
        .choice = options().training, .min_success = options().min_success, .session = options().session};
    for (std::size_t& size : rules.session.sizes) {
        size = std::min(size, teachable);
    }
    Random random = state().random;
    const Trainee trainee{annotator, success_threshold(person.expertise, person.quiz_answers, options().progression),
                          now};
    const std::vector<ItemId> open = detail::items_to_train_for(journal_->item_index(), rules.sample, filter, random);
    if (open.empty()) {
        return std::nullopt;
    }
    auto chosen = choose_session(trainee, posteriors(), open, state().crowd, skills(), state().examples, random, rules);
    detail::put_presence(*journal_, annotator, now);
    return detail::start_session(*journal_, annotator, detail::SessionKind::training, chosen->item,
                                 std::move(chosen->session), random);
}

template <std::floating_point Scalar>
std::optional<Session> Campaign<Scalar>::retrain(ItemId item, AnnotatorId annotator, std::span<const ClassId> cards) {
    constexpr auto kind = detail::SessionKind::retraining;
    const Examples& examples = state().examples;
    detail::check_id("item", item, sizes().items);
    detail::check_class_list("card", cards, sizes().classes);
    SessionQuiz quiz{state().class_map.classes(cards)};
    std::erase_if(quiz.choices, [&](ClassId label) { return examples[label].empty(); });
    const detail::SessionState& current = state()[annotator].session(kind);
    if (!current.finished() && current.item == item &&
        (quiz.choices.size() < 2 || std::ranges::is_permutation(quiz.choices, current.quizzes[0].choices))) {
        return detail::session_report(current);
    }
    if (!state().active(annotator) || state().removed(item)) {
        return std::nullopt;
    }
    // A task may have just expired or been settled by others, which is no fault of the caller's.
    if (!state()[annotator].seen.contains(item)) {
        detail::fail("annotator ", annotator, " was never given item ", item, "; retraining is for an assigned item");
    }
    const std::size_t size = std::min(options().retraining.size, examples.teachable().size());
    if (size < 2) {
        return std::nullopt;
    }
    Random random = state().random;
    if (quiz.choices.size() < 2) {
        quiz.choices = sample_classes(detail::public_hints(state(), item), size, examples, taxonomy(), random);
    }
    const std::size_t most = options().retraining.questions;
    std::vector<std::size_t> questions;
    for (const ClassId label : quiz.choices) {
        const Practice* practice = detail::find_label(skills().practice(annotator), label);
        const std::size_t needed = practice != nullptr && is_mastered(*practice, skills()) ? 1 : 2;
        questions.push_back(options().training == SessionChoice::random ? most : needed);
    }
    detail::write_needed_questions(quiz, examples, questions, most, random);
    return detail::start_session(*journal_, annotator, kind, item, {{std::move(quiz)}}, random);
}

template <std::floating_point Scalar>
AnswerFeedback Campaign<Scalar>::answer(AnnotatorId annotator, const QuestionId& question,
                                        std::span<const ClassId> labels, double now) {
    const bool training = state()[annotator].session(detail::SessionKind::training).number == question.session;
    const auto kind = training ? detail::SessionKind::training : detail::SessionKind::retraining;
    const detail::SessionState& session = state()[annotator].session(kind);
    if (question.session == 0 || session.number != question.session) {
        detail::fail("session is ", question.session, "; it must be annotator ", annotator,
                     "'s latest training or retraining");
    }
    if (session.quizzes.empty()) {
        detail::fail("session ", question.session, " has been ended",
                     state().active(annotator) ? "; ask for another" : " by a ban");
    }
    detail::check_range("quiz", question.quiz, 0, session.quizzes.size() - 1);
    const SessionQuiz& quiz = session.quizzes[question.quiz];
    detail::check_range("question", question.question, 0, quiz.questions.size() - 1);
    detail::check_time("now", now);
    const ClassId true_class = quiz.questions[question.question].true_class;
    QuizAnswer given{annotator, true_class, {labels.begin(), labels.end()}, quiz.choices};
    detail::check_quiz_answer(detail::view(given), sizes());
    std::ranges::sort(given.choices);  // Evidence shares sorted choices between questions.

    const std::size_t position = session.start_of(question.quiz) + question.question;
    bool comes_back = false;
    const bool repeated = session.points[position] != detail::SessionState::unanswered;
    if (!repeated) {
        const auto points = static_cast<std::uint32_t>(detail::put_quiz_answer(*journal_, given, now));
        journal_->put(detail::MarkAnswered{annotator, kind, position, points});
        comes_back =
            points < points_per_answer && detail::put_repeat(*journal_, annotator, kind, question.quiz, true_class);
        journal_->commit();
    }
    return {true_class, session.points[position], repeated, session.finished(), comes_back};
}

template <std::floating_point Scalar>
void Campaign<Scalar>::add_quiz_answer(const QuizAnswer& quiz, double now) {
    const QuizAnswerView given = detail::view(quiz);
    detail::check_quiz_answer(given, sizes());
    detail::check_time("now", now);
    if (!state().active(quiz.annotator)) {
        detail::fail("annotator ", quiz.annotator, " is banned or erased, and cannot answer");
    }
    // A question that a merge or a split has left without a right or a wrong answer is dropped.
    if (const auto remapped = state().class_map.has_any(given) ? state().class_map.quiz(given) : quiz) {
        detail::put_quiz_answer(*journal_, *remapped, now);
        journal_->commit();
    }
}

template <std::floating_point Scalar>
std::vector<ClassId> Campaign<Scalar>::mastered(AnnotatorId annotator) const {
    std::vector<ClassId> labels;
    for (const Practice& practice : skills().practice(annotator)) {
        if (is_mastered(practice, skills()) && !state().class_map.has(practice.label)) {
            labels.push_back(practice.label);
        }
    }
    return labels;
}

}  // namespace crowdsage
