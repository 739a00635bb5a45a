#include <algorithm>
#include <crowdsage/training/choice.hpp>
#include <crowdsage/training/progression.hpp>
#include <map>
#include <set>
#include <vector>

#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

namespace {

/// Four families of four classes. Each item is spread evenly over one family.
template <class Scalar = double>
struct Families {
    static constexpr Sizes sizes{.classes = 16, .annotators = 10};
    DistributionTable<Scalar> probabilities{0, sizes.classes};
    std::vector<ItemId> open;
    ConfusionTensor<Scalar> confusion{sizes};
    Skills<Scalar> skills{sizes};
    Examples examples{sizes.classes};
    Random random{7};

    explicit Families(const std::vector<std::uint32_t>& family_of_item) {
        for (std::uint32_t example = 0; example < 160; ++example) {
            examples.add(ClassId{example / 10}, ExampleId{example});
        }
        probabilities.grow(family_of_item.size(), sizes.classes);
        for (const std::uint32_t family : family_of_item) {
            std::vector<ClassProbability<Scalar>> listed;
            listed.reserve(4);
            for (std::uint32_t member = 0; member < 4; ++member) {
                listed.push_back({ClassId{4 * family + member}, 0.25});
            }
            open.push_back(static_cast<ItemId>(open.size()));
            probabilities.set(open.back(), listed);
        }
    }

    void master(AnnotatorId annotator, std::uint32_t family) {
        for (std::uint32_t label = 4 * family; label < 4 * family + 4; ++label) {
            skills.add(annotator, {ClassId{label}, 100, 100});
            confusion.add(
                {.annotator = annotator, .true_class = ClassId{label}, .answer = {ClassId{label}}, .weight = 100});
        }
    }

    /// The families that 40 sessions for annotator 0 teach.
    std::set<std::size_t> taught(SessionChoice choice, double threshold) {
        std::set<std::size_t> families;
        for (int i = 0; i < 40; ++i) {
            const auto chosen = choose_session({.threshold = threshold}, probabilities, open, confusion, skills,
                                               examples, random, {.choice = choice, .session = {.sizes = {4}}});
            families.insert(index(chosen->session.quizzes[0].choices[0]) / 4);
        }
        return families;
    }
};

}  // namespace

TEST_CASE("Equation 1 renormalises weights and confusion over the quiz") {
    ConfusionTensor<> confusion({.classes = 4, .annotators = 2});
    const ClassId a{0};
    const ClassId b{1};
    confusion.add({.true_class = a, .answer = {a}, .weight = 6});
    confusion.add({.annotator = AnnotatorId{1}, .true_class = a, .answer = {b}, .weight = 2});
    confusion.add({.true_class = a, .answer = {ClassId{3}}, .weight = 50});
    const DifficultyOptions options{.prior_correct = 1, .prior_wrong = 1};
    const std::vector choices{b, a};
    CHECK_THAT(expected_success(choices, Distribution<double>(4, {{a, 0.3}, {b, 0.1}}), confusion, options),
               near(0.75 * 0.7 + 0.25 * 0.5));
    CHECK_THAT(expected_success(choices, Distribution<double>(4, {{ClassId{2}, 1}}), confusion, options), near(0.6));
    CHECK_THROWS_WITH(expected_success(std::vector{a, a}, Distribution<double>(4), confusion), says("named twice"));
}

TEST_CASE("Equation 1 holds in a quiz of hundreds of classes") {
    constexpr std::uint32_t size = 300;
    ConfusionTensor<> confusion({.classes = std::size_t{2} * size, .annotators = 1});
    std::vector<ClassId> choices;
    for (std::uint32_t id = size; id-- > 0;) {
        choices.push_back(ClassId{id});
        confusion.add({.true_class = ClassId{id}, .answer = {ClassId{id}}, .weight = 6});
        confusion.add({.true_class = ClassId{id}, .answer = {ClassId{(id + 1) % size}}, .weight = 2});
        confusion.add({.true_class = ClassId{id}, .answer = {ClassId{id + size}}, .weight = 50});
    }
    CHECK_THAT(expected_success(choices, Distribution<double>(confusion.classes()), confusion,
                                {.prior_correct = 1, .prior_wrong = 1}),
               near(7.0 / (8 + size)));
}

TEST_CASE("Thresholds start from declared expertise and fall with play") {
    CHECK(success_threshold(Expertise::beginner, 0) == 0.99);
    CHECK(success_threshold(Expertise::expert, 0) < success_threshold(Expertise::intermediate, 0));
    CHECK_THAT(success_threshold(Expertise::expert, 10, {.expert = 0.8, .floor = 0.4, .half_life = 10}), near(0.6));
    CHECK_THAT(success_threshold(Expertise::beginner, 1e9), near(ProgressionOptions{}.floor));
    CHECK(success_threshold(Expertise::expert, 1e9, {.expert = 0.1}) == 0.1);
    CHECK_THROWS_WITH(success_threshold(Expertise::beginner, -1), says("answers is -1"));
    CHECK_THROWS_WITH(success_threshold(static_cast<Expertise>(3), 0), says("expertise is 3"));
}

TEST_CASE("A quiz is picked among those that meet the threshold, or else among the easiest") {
    std::vector<Quiz<double>> quizzes;
    for (const double success : {0.1, 0.8, 0.3, 0.7, 0.5, 0.6, 0.2, 0.4}) {
        quizzes.push_back({.expected_success = success});
    }
    Random random(3);
    const auto picked = [&](double threshold) {
        std::set<std::size_t> positions;
        for (int i = 0; i < 100; ++i) {
            positions.insert(pick_quiz(quizzes, threshold, random));
        }
        return positions;
    };
    CHECK(picked(0.5) == std::set<std::size_t>{1, 3, 4, 5});
    CHECK(picked(0.99) == std::set<std::size_t>{1, 3});
    CHECK_THROWS_WITH(pick_quiz(std::vector<Quiz<double>>{}, 0.5, random), says("number of quizzes is 0"));
}

TEMPLATE_TEST_CASE("Generated quizzes come from the given items and meet min_success", "", float, double) {
    Families<TestType> f({0, 1, 2});
    f.master(AnnotatorId{1}, 2);
    const auto quizzes =
        generate_quizzes(f.probabilities, f.open, f.confusion, f.random, {.size = 4, .count = 30, .min_success = 0.95});
    REQUIRE(quizzes.size() == 30);
    std::set<ClassId> first_choices;
    for (const auto& quiz : quizzes) {
        CHECK(quiz.item == ItemId{2});
        CHECK(quiz.expected_success >= 0.95);
        first_choices.insert(quiz.choices[0]);
    }
    CHECK(first_choices == std::set{ClassId{8}, ClassId{9}, ClassId{10}, ClassId{11}});
    CHECK(generate_quizzes(f.probabilities, f.open, f.confusion, f.random, {.min_success = 1}).size() == 10);
    CHECK(generate_quizzes(f.probabilities, {}, f.confusion, f.random).empty());

    const Random before = f.random;
    CHECK_THROWS_WITH(generate_quizzes(f.probabilities, f.open, f.confusion, f.random, {.size = 17}), says("is 17"));
    CHECK(f.random == before);
}

TEST_CASE("A session grows, asks about each choice evenly and repeats no example within a quiz") {
    Families f({1});
    const auto session = make_session(f.probabilities[ItemId{0}], f.examples, f.random);
    REQUIRE(session.quizzes.size() == 3);
    std::size_t size = 6;
    for (const SessionQuiz& quiz : session.quizzes) {
        std::map<ClassId, std::size_t> asked;
        std::set<ExampleId> shown;
        for (const Question& question : quiz.questions) {
            CHECK(static_cast<std::size_t>(question.example) / 10 == index(question.true_class));
            ++asked[question.true_class];
            shown.insert(question.example);
        }
        CHECK(shown.size() == 30);
        CHECK(quiz.choices.size() == size);
        for (const ClassId label : quiz.choices) {
            CHECK((asked[label] == 30 / size || asked[label] == 30 / size + 1));
        }
        CHECK(asked.contains(ClassId{5}));
        size += 2;
    }
}

TEST_CASE("Retraining is one quiz on the item's classes, whose positions carry no hint") {
    Examples examples(8);
    for (std::uint32_t label = 0; label < 8; ++label) {
        examples.add(ClassId{label}, ExampleId{label});
        examples.add(ClassId{label}, ExampleId{label});
    }
    CHECK(examples[ClassId{3}].size() == 1);
    Random random(2);
    std::vector<int> at_position(6);
    for (int i = 0; i < 600; ++i) {
        const auto session = make_retraining(Distribution<float>(8, {{ClassId{3}, 1}}), examples, random);
        const auto& quiz = session.quizzes.at(0);
        REQUIRE(quiz.questions.size() == RetrainingOptions{}.questions);
        ++at_position.at(std::ranges::find(quiz.choices, ClassId{3}) - quiz.choices.begin());
    }
    CHECK(std::ranges::min(at_position) > 70);
    CHECK_THROWS_WITH(make_session(Distribution<float>(8), examples, random), says("quiz size is 10"));
    CHECK_THROWS_WITH(make_retraining(Distribution<float>(9), examples, random), says("classes is 9"));
}

TEMPLATE_TEST_CASE("The useful session opens most items that others cannot take", "", float, double) {
    using Set = std::set<std::size_t>;
    Families<TestType> f({0, 0, 0, 0, 1, 1, 1, 2, 2});
    CHECK(f.taught(SessionChoice::random, 0) == Set{0, 1, 2});
    CHECK(f.taught(SessionChoice::useful, 0) == Set{0});
    f.master(AnnotatorId{0}, 0);
    CHECK(f.taught(SessionChoice::useful, 0) == Set{1});
    f.master(AnnotatorId{1}, 1);
    CHECK(f.taught(SessionChoice::useful, 0) == Set{2});
    // Only the families that the crowd has got right are easy enough for a beginner.
    CHECK(f.taught(SessionChoice::useful, 0.99) == Set{1});
    CHECK(f.taught(SessionChoice::random, 0.99) == Set{0, 1});
}

TEST_CASE("Choosing a session needs open items and valid arguments") {
    Families f({0});
    const auto choose = [&](const Trainee& trainee, std::span<const ItemId> open) {
        return choose_session(trainee, f.probabilities, open, f.confusion, f.skills, f.examples, f.random);
    };
    const Random before = f.random;
    CHECK_FALSE(choose({}, {}));
    CHECK_THROWS_WITH(choose({.annotator = AnnotatorId{10}}, f.open), says("annotator is 10"));
    CHECK_THROWS_WITH(choose({.threshold = 2}, f.open), says("threshold is 2"));
    CHECK_THROWS_WITH(choose({}, std::vector{ItemId{1}}), says("item is 1"));
    CHECK(f.random == before);
    const auto first = choose({}, f.open);
    f.random = before;
    CHECK(choose({}, f.open) == first);
}
