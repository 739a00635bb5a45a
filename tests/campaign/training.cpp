#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Answers every question rightly and returns the last feedback.
template <class Scalar>
AnswerFeedback play(Campaign<Scalar>& campaign, AnnotatorId annotator, const Session& session) {
    AnswerFeedback feedback;
    for (std::size_t quiz = 0; quiz < session.quizzes.size(); ++quiz) {
        const auto& questions = session.quizzes[quiz].questions;
        for (std::size_t question = 0; question < questions.size(); ++question) {
            const auto shown = static_cast<ClassId>(static_cast<std::uint64_t>(questions[question].example) / 100);
            feedback = campaign.answer(annotator, {session.number, quiz, question}, shown, 0);
        }
    }
    return feedback;
}

}  // namespace

TEMPLATE_TEST_CASE("A session teaches what open items need, and unlocks them", "[training]", float, double) {
    auto campaign = scene<TestType>({.training = GENERATE(SessionChoice::useful, SessionChoice::random)});
    CHECK_FALSE(campaign.next_session(ann, 0));
    campaign.set_expert_label(add_between(campaign, oak, elm), oak, 0);
    const ItemId item = add_between(campaign, ash, yew);
    const Session session = campaign.next_session(ann, 0).value();
    CHECK(session.item == item);
    REQUIRE(session.quizzes.size() == 3);
    CHECK(session.quizzes[2].choices.size() == 10);
    CHECK(play(campaign, ann, session).finished);
    const std::size_t asked = campaign.options().training == SessionChoice::random ? 90 : 8;
    CHECK(campaign.annotator(ann) ==
          AnnotatorStanding{ann, Expertise::beginner, asked * points_per_answer, 1, asked, 0});
    CHECK(campaign.evidence().quiz_answer(asked - 1).choices.size() == 10);
    CHECK(campaign.next_task(ann, 0).task.value().item == item);
    CHECK(campaign.next_session(ann, 0).value().number == 2);
}

TEST_CASE("The useful session is the one that unlocks items; the paper's is any", "[training]") {
    const auto wasted_sessions = [](SessionChoice choice) {
        auto campaign =
            scene({.training = choice, .session = {.sizes = {2}, .questions = 2}, .progression = {0, 0, 0, 0}});
        const ItemId within_reach = add_between(campaign, oak, elm);
        add_between(campaign, ash, yew);
        int count = 0;
        for (int i = 0; i < 40; ++i) {
            const AnnotatorId annotator = campaign.add_annotator();
            teach(campaign, {annotator}, {oak, elm});
            count += campaign.next_session(annotator, 0).value().item == within_reach ? 1 : 0;
        }
        return count;
    };
    CHECK(wasted_sessions(SessionChoice::useful) == 0);
    CHECK(wasted_sessions(SessionChoice::random) > 10);
}

TEST_CASE("The first answer stands, and an unfinished session resumes", "[training]") {
    auto campaign = scene({.training = SessionChoice::random});
    add_between(campaign, oak, elm);
    Session session = campaign.next_session(ann, 0).value();
    const SessionQuiz& quiz = session.quizzes[1];
    const ClassId truth = quiz.questions[4].true_class;
    const ClassId wrong = quiz.choices[quiz.choices[0] == truth ? 1 : 0];
    const QuestionId question{session.number, 1, 4};
    CHECK(campaign.answer(ann, question, std::vector{wrong, truth}, 0) == AnswerFeedback{truth, points_per_answer / 2});
    session.answered[1][4] = true;
    session.points[1][4] = points_per_answer / 2;
    ClassId unoffered{};
    while (detail::contains(quiz.choices, unoffered)) {
        unoffered = static_cast<ClassId>(index(unoffered) + 1);
    }
    CHECK(changes_nothing(campaign, [&] {
        CHECK(campaign.answer(ann, question, truth, 1) == AnswerFeedback{truth, points_per_answer / 2, true});
        CHECK(campaign.next_session(ann, 1) == session);
        CHECK_THROWS_WITH(campaign.answer(ann, {1, 1, 0}, unoffered, 1), says("was not among the 8 choices"));
        CHECK_THROWS_WITH(campaign.answer(ann, {1, 3, 0}, truth, 1), says("quiz is 3"));
        CHECK_THROWS_WITH(campaign.answer(ann, {1, 0, 30}, truth, 1), says("question is 30"));
        CHECK_THROWS_WITH(campaign.answer(bob, question, truth, 1), says("session is 1"));
        CHECK_THROWS_WITH(campaign.answer(bob, {}, truth, 1), says("session is 0"));
    }));
}

TEST_CASE("Retraining is for an assigned item and leaves the session alone", "[training]") {
    auto campaign = scene({.assignment = AssignmentMethod::random});
    const ItemId item = add_between(campaign, ash, yew);
    const Session session = campaign.next_session(ann, 0).value();
    CHECK_THROWS_WITH(campaign.retrain(item, ann), says("annotator 0 was never given item 0"));
    campaign.next_task(ann, 0);
    const Session refresher = campaign.retrain(item, ann).value();
    REQUIRE(refresher.quizzes.size() == 1);
    CHECK(detail::contains(refresher.quizzes[0].choices, ash));
    CHECK(campaign.retrain(item, ann) == refresher);
    CHECK(play(campaign, ann, refresher).finished);
    CHECK(detail::find_label(campaign.skills().practice(ann), ash)->right == 2);
    CHECK(campaign.next_session(ann, 0) == session);
}

TEST_CASE("Quizzes shrink to the classes that have examples", "[training]") {
    Campaign campaign;
    add_taught_class(campaign);
    add_taught_class(campaign);
    add_between(campaign, oak, campaign.add_class());
    const Session session = campaign.next_session(campaign.add_annotator(Expertise::expert), 0).value();
    CHECK(std::ranges::is_permutation(session.quizzes[2].choices, std::vector{oak, elm}));
    CHECK(changes_nothing(campaign, [&] { campaign.add_examples(oak, std::vector{ExampleId{1}}); }));
}

TEST_CASE("A beginner gets easier sessions than an expert", "[training]") {
    auto campaign = scene({.training = SessionChoice::random,
                           .session = {.sizes = {2}, .questions = 2},
                           .progression = {.beginner = 0.95, .expert = 0.1}});
    campaign.add_quiz_answer({dan, oak, {oak}, {oak, elm}, 100}, 0);
    campaign.add_quiz_answer({dan, elm, {elm}, {oak, elm}, 100}, 0);
    campaign.add_quiz_answer({dan, ash, {yew}, {ash, yew}, 2}, 0);
    add_between(campaign, oak, elm);
    const ItemId hard = add_between(campaign, ash, yew);
    const auto hard_sessions = [&](Expertise expertise) {
        int count = 0;
        for (int i = 0; i < 40; ++i) {
            count += campaign.next_session(campaign.add_annotator(expertise), 0).value().item == hard ? 1 : 0;
        }
        return count;
    };
    CHECK(hard_sessions(Expertise::beginner) < 3);
    CHECK(hard_sessions(Expertise::expert) > 10);
}

TEST_CASE("Equal points share a rank", "[training]") {
    auto campaign = scene();
    teach(campaign, {dan, bob, dan, cat}, {oak});
    const auto ranking = campaign.ranking(4);
    std::vector<std::pair<AnnotatorId, std::size_t>> places;
    for (const AnnotatorStanding& report : ranking) {
        CHECK(report == campaign.annotator(report.annotator));
        places.emplace_back(report.annotator, report.rank);
    }
    CHECK(places == decltype(places){{dan, 1}, {bob, 2}, {cat, 2}, {ann, 4}});
    CHECK(campaign.ranking(1000).size() == scene_annotators);
}
