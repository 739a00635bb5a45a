#include <map>

#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

constexpr AnnotatorId pupil{0};
constexpr double a_day = 86'400;

/// Plays a whole session, missing only `missed`. Returns how often each class was asked.
std::map<ClassId, int> sit_session(Campaign<>& campaign, double now, ClassId missed = no_class) {
    std::map<ClassId, int> asked;
    Session session = campaign.next_session(pupil, now).value();
    for (std::size_t quiz = 0; quiz < session.quizzes.size(); ++quiz) {
        for (std::size_t place = 0; place < session.quizzes[quiz].questions.size(); ++place) {
            const std::vector<ClassId> choices = session.quizzes[quiz].choices;
            const ClassId truth = session.quizzes[quiz].questions[place].true_class;
            const ClassId answer = truth != missed ? truth : choices[choices[0] == missed ? 1 : 0];
            ++asked[truth];
            if (campaign.answer(pupil, {session.number, quiz, place}, answer, now).comes_back) {
                session = campaign.next_session(pupil, now).value();
                REQUIRE(session.quizzes[quiz].questions.back().true_class == missed);
                REQUIRE((session.answered[quiz][place] && session.points[quiz][place] == 0));
            }
        }
    }
    return asked;
}

}  // namespace

TEST_CASE("A session asks only what items need, until it is learned, and a miss comes back", "[mastery]") {
    auto campaign = scene();
    add_between(campaign, ClassId{1}, ClassId{2});
    using Asked = std::map<ClassId, int>;
    CHECK(sit_session(campaign, 0, ClassId{2}) == Asked{{ClassId{1}, 4}, {ClassId{2}, 18}});
    CHECK(campaign.mastered(pupil) == std::vector{ClassId{1}});
    CHECK(sit_session(campaign, 1) == Asked{{ClassId{2}, 4}});
    CHECK(sit_session(campaign, 2 * a_day) == Asked{{ClassId{1}, 1}, {ClassId{2}, 4}});
    CHECK(Campaign<>::restore({}, campaign.take_records()).snapshot() == campaign.snapshot());
}

TEST_CASE("Misses come back in a quiz that starts at its full length, until that has doubled", "[mastery]") {
    auto campaign = scene({.session = {.sizes = {2}, .questions = 2}});
    add_between(campaign, ClassId{1}, ClassId{2});
    CHECK(sit_session(campaign, 0, ClassId{2}) == std::map<ClassId, int>{{ClassId{1}, 1}, {ClassId{2}, 3}});
}

TEST_CASE("What has been learned is due again after a day, and later the better it is known", "[mastery]") {
    Skills<double> skills({.classes = 4, .annotators = 1});
    skills.set(pupil, {{ClassId{0}, 3, 3, 0}, {ClassId{1}, 4, 4, 0}, {ClassId{2}, 6, 6, 0}});
    const auto needed = [&](double days) {
        std::vector<std::size_t> counts(4);
        std::ranges::generate(
            counts, [&, id = 0U]() mutable { return questions_needed(skills, pupil, ClassId{id++}, days * a_day); });
        return counts;
    };
    CHECK(needed(0.9) == std::vector<std::size_t>{1, 0, 0, 4});
    CHECK(needed(3.9) == std::vector<std::size_t>{1, 1, 0, 4});
    CHECK(needed(4.1) == std::vector<std::size_t>{1, 1, 1, 4});
}

TEST_CASE("The paper's sessions keep their length", "[mastery]") {
    auto campaign = scene(paper_policy());
    add_between(campaign, ClassId{1}, ClassId{2});
    int questions = 0;
    for (const auto& [label, count] : sit_session(campaign, 0, ClassId{2})) {
        questions += count;
    }
    CHECK(questions == 90);
}

TEST_CASE("Newcomers first get the items whose classes they have met", "[mastery]") {
    auto campaign = scene({.per_annotator = 1});
    teach(campaign, {pupil}, {ClassId{1}, ClassId{2}});
    for (int times = 0; times < 11; ++times) {
        campaign.add_item(Distribution<double>(scene_classes, {{ClassId{1}, 0.9}, {ClassId{2}, 0.05}}));
    }
    const ItemId doubtful =
        campaign
            .add_item(Distribution<double>(scene_classes, {{ClassId{1}, 0.3}, {ClassId{2}, 0.35}, {ClassId{3}, 0.35}}))
            .item;
    for (int votes = 0; votes <= 10; ++votes) {
        const ItemId item = campaign.next_task(pupil, 0).task.value().item;
        CHECK((item == doubtful) == (votes == 10));
        campaign.vote(item, pupil, ClassId{1}, 0);
    }
}

TEST_CASE("Without scores people still train first, and practice teaches the cards and gives no vote away",
          "[mastery]") {
    auto campaign = scene();
    const ItemId item = campaign.add_item().item;
    auto unvoted = campaign;
    campaign.vote(item, AnnotatorId{1}, ClassId{7}, 0);
    for (Campaign<>* each : {&campaign, &unvoted}) {
        CHECK(each->next_task(pupil, 0).reason == NoTask::train_first);
        teach(*each, {pupil}, {ClassId{3}});
        CHECK(each->next_task(pupil, 0).task.value().item == item);
    }
    CHECK(campaign.retrain(item, pupil) == unvoted.retrain(item, pupil));

    const std::vector cards{ClassId{3}, ClassId{5}, ClassId{9}};
    const SessionQuiz quiz = campaign.retrain(item, pupil, cards).value().quizzes.at(0);
    CHECK(std::ranges::is_permutation(quiz.choices, cards));
    for (const ClassId card : cards) {
        CHECK(std::ranges::count(quiz.questions, card, &Question::true_class) == (card == ClassId{3} ? 1 : 2));
    }
    CHECK(campaign.retrain(item, pupil, cards).value().quizzes.at(0) == quiz);
    CHECK_THROWS_WITH(campaign.retrain(item, pupil, std::array{ClassId{99}}), says("card is 99"));
}
