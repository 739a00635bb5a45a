#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <map>

#include "core/draws.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using testing::says;

namespace {

std::vector<std::vector<Vote>> rows_of(const VoteTable& table) {
    std::vector<std::vector<Vote>> rows;
    rows.reserve(table.items());
    for (std::uint32_t item = 0; item < table.items(); ++item) {
        rows.emplace_back(table[ItemId{item}].begin(), table[ItemId{item}].end());
    }
    return rows;
}

/// Casts random votes, some hesitant and some repeated, and returns those that should stand.
template <class Scalar>
std::vector<std::vector<Vote>> cast_votes(Evidence<Scalar>& evidence, std::size_t count, Random random) {
    std::map<std::pair<ItemId, AnnotatorId>, std::vector<ClassId>> latest;
    for (std::size_t vote = 0; vote < count; ++vote) {
        const auto item = static_cast<ItemId>(portable::uniform_index(random, evidence.items()));
        const auto annotator = static_cast<AnnotatorId>(portable::uniform_index(random, evidence.annotators()));
        const auto answer = testing::some_classes(random, evidence.classes(), 1 + portable::uniform_index(random, 3));
        evidence.add_vote(item, annotator, answer);
        latest[{item, annotator}] = answer;
    }
    std::vector<std::vector<Vote>> rows(evidence.items());
    for (auto& [key, answer] : latest) {
        std::sort(answer.begin(), answer.end());
        for (const ClassId label : answer) {
            rows[index(key.first)].push_back({key.second, label, 1 / static_cast<float>(answer.size())});
        }
    }
    return rows;
}

QuizAnswer copy_of(const QuizAnswerView& quiz) {
    return {quiz.annotator,
            quiz.true_class,
            {quiz.answer.begin(), quiz.answer.end()},
            {quiz.choices.begin(), quiz.choices.end()},
            quiz.weight};
}

}  // namespace

TEMPLATE_TEST_CASE("Each annotator's last vote stands", "[evidence]", float, double) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        Evidence<TestType> evidence({.classes = 5, .items = 7, .annotators = 4});
        const auto expected = cast_votes(evidence, seed, Random(seed));
        REQUIRE(rows_of(VoteTable(evidence)) == expected);
    }
    CHECK(VoteTable(Evidence<TestType>()).items() == 0);
}

TEST_CASE("Votes are the same on any number of threads", "[evidence][threads]") {
    Evidence evidence({.classes = 4, .items = 9000, .annotators = 6});
    const auto expected = cast_votes(evidence, 36'000, Random(3));
    for (const std::size_t threads : {1, 2, 5}) {
        CHECK((rows_of(VoteTable(evidence, Parallel(threads))) == expected));
    }
}

TEST_CASE("Quiz answers come back in order with their lists sorted", "[evidence]") {
    Random random(4);
    Evidence evidence({.classes = 4, .annotators = 2});
    std::vector<QuizAnswer> expected;
    for (std::uint32_t i = 0; i < 300; ++i) {
        const auto choices = testing::some_classes(random, 4, 2 + i / 100);
        QuizAnswer quiz{AnnotatorId{i % 2}, choices.back(), {choices[1], choices[0]}, choices, 1.0 + i};
        quiz.answer.resize(1 + i % 2);
        quiz.choices.resize(i % 7 == 0 ? 0 : choices.size());
        evidence.add_quiz_answer(quiz);
        std::sort(quiz.answer.begin(), quiz.answer.end());
        std::sort(quiz.choices.begin(), quiz.choices.end());
        expected.push_back(quiz);
    }
    REQUIRE(evidence.quiz_answers() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        REQUIRE(copy_of(evidence.quiz_answer(i)) == expected[i]);
    }
}

TEMPLATE_TEST_CASE("Evidence grows and keeps what it has", "[evidence]", float, double) {
    Evidence<TestType> evidence;
    const ItemId item = evidence.add_item();
    const ClassId first = evidence.add_class();
    const ClassId second = evidence.add_class();
    evidence.add_vote(item, evidence.add_annotator(), second);
    evidence.set_prior(item, {{first, 0.5F}});
    evidence.set_known(item, second);
    const VoteTable earlier(evidence);
    evidence.grow({.classes = 3, .items = 2, .annotators = 2});
    evidence.add_vote(item, AnnotatorId{1}, {first, second});

    CHECK(evidence.sizes() == Sizes{3, 2, 2});
    CHECK(evidence.priors()[item][second] == 0.25);
    CHECK(evidence.known(item) == second);
    CHECK_FALSE(evidence.known(ItemId{1}));
    CHECK(earlier.size() == 1);
    CHECK(VoteTable(evidence).size() == 3);

    evidence.set_known(item, std::nullopt);
    evidence.set_prior(item, {});
    CHECK_FALSE(evidence.known(item));
    CHECK(evidence.priors().listed() == 0);

    evidence.set_priors(Eigen::RowVector2d(0.25, 0.75));  // Fewer items and classes than the evidence has.
    CHECK(testing::spelled_out(evidence.priors()[item]) == std::vector<TestType>{0.25, 0.75, 0});
    CHECK(evidence.sizes() == Sizes{3, 2, 2});
}

TEST_CASE("Refused evidence is named and changes nothing", "[evidence]") {
    constexpr ItemId item{};
    constexpr AnnotatorId who{};
    constexpr ClassId a{0};
    constexpr ClassId b{1};
    constexpr ClassId c{2};
    Evidence evidence({.classes = 3, .items = 1, .annotators = 1});
    evidence.add_vote(item, who, b);
    evidence.set_prior(item, {{c, 0.5}});
    evidence.set_known(item, a);
    const auto before = evidence;

    CHECK_THROWS_WITH(evidence.add_vote(ItemId{1}, who, a), says("item is 1; it must be below 1"));
    CHECK_THROWS_WITH(evidence.add_vote(item, AnnotatorId{1}, a), says("annotator is 1"));
    CHECK_THROWS_WITH(evidence.add_vote(item, who, {a, ClassId{3}}), says("answer is 3"));
    CHECK_THROWS_WITH(evidence.add_vote(item, who, {b, a, b}), says("answer 1 is named twice"));
    CHECK_THROWS_WITH(evidence.add_vote(item, who, {}), says("the answer is empty"));
    CHECK_THROWS_WITH(evidence.set_known(item, no_class), says("known label is"));
    CHECK_THROWS_WITH(evidence.set_prior(item, {{a, -1.0}}), says("class 0 is -1"));
    CHECK_THROWS_WITH(evidence.set_priors(Eigen::MatrixXd::Zero(2, 3)), says("rows of probabilities is 2"));
    CHECK_THROWS_WITH(evidence.set_priors(Eigen::MatrixXd::Zero(1, 4)), says("columns of probabilities is 4"));
    CHECK_THROWS_WITH(evidence.set_priors(Eigen::MatrixXd::Ones(1, 3)), says("sum to 3"));
    CHECK_THROWS_WITH(evidence.grow({.classes = 9, .items = 9}), says("the number of annotators is 0"));
    CHECK_THROWS_WITH(evidence.grow({3, max_count + 1, 1}), says("the number of items"));
    CHECK_THROWS_WITH(evidence.reserve_votes(max_count + 1), says("the number of votes"));
    CHECK_THROWS_WITH(evidence.add_quiz_answer({who, a, {c}, {a, b}}), says("answer 2 was not among the 2 choices"));
    CHECK_THROWS_WITH(evidence.add_quiz_answer({who, c, {a}, {a, b}}), says("true class 2 was not among"));
    CHECK_THROWS_WITH(evidence.add_quiz_answer({who, a, {a}, {a, a}}), says("choice 0 is named twice"));
    CHECK_THROWS_WITH(evidence.add_quiz_answer({who, a, {a}, {}, 0}), says("weight is 0"));
    CHECK_THROWS_WITH(evidence.add_quiz_answer({who, a, {a}, {}, NAN}), says("weight is nan"));
    CHECK_THROWS_WITH(evidence.quiz_answer(0), says("quiz answer is 0"));

    CHECK(evidence.sizes() == before.sizes());
    CHECK(evidence.priors() == before.priors());
    CHECK(evidence.known(item) == a);
    CHECK(evidence.quiz_answers() == 0);
    CHECK(rows_of(VoteTable(evidence)) == rows_of(VoteTable(before)));
}
