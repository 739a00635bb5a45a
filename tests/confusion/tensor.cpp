#include <algorithm>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/random.hpp>
#include <limits>
#include <vector>

#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

namespace {

constexpr Sizes tensor_sizes{.classes = 7, .annotators = 3};

/// Weighted and hesitant answers, a third of them with all classes on offer.
std::vector<QuizAnswer> mixed_answers(std::size_t count, Random& random) {
    std::vector<QuizAnswer> answers(count);
    for (QuizAnswer& quiz : answers) {
        for (std::uint32_t label = 0; label < tensor_sizes.classes; ++label) {
            quiz.choices.push_back(ClassId{label});
        }
        portable::shuffle(quiz.choices, random);
        quiz.choices.resize(4);
        quiz.annotator = static_cast<AnnotatorId>(portable::uniform_index(random, tensor_sizes.annotators));
        quiz.true_class = quiz.choices[portable::uniform_index(random, 4)];
        quiz.answer.assign(quiz.choices.begin(), quiz.choices.begin() + 1 + static_cast<int>(random() % 3));
        quiz.weight = 0.1 + static_cast<double>(random() % 3);
        if (random() % 3 == 0) {
            quiz.choices.clear();
        }
    }
    return answers;
}

template <class Scalar>
ConfusionTensor<Scalar> tensor_of(std::span<const QuizAnswer> answers) {
    ConfusionTensor<Scalar> tensor(tensor_sizes);
    for (const QuizAnswer& quiz : answers) {
        tensor.add(quiz);
    }
    return tensor;
}

/// Compares a row with counts taken straight from the answers that `selected` picks.
template <class Scalar, class Selected>
void check_row(const ConfusionRow<Scalar>& row, const std::vector<QuizAnswer>& answers, const Selected& selected) {
    double total = 0;
    for (std::uint32_t id = 0; id < tensor_sizes.classes; ++id) {
        const ClassId label{id};
        double accepts = 0;
        double rejects = 0;
        for (const QuizAnswer& quiz : answers) {
            if (quiz.true_class != row.true_class || !selected(quiz)) {
                continue;
            }
            if (std::ranges::count(quiz.answer, label) > 0) {
                accepts += quiz.weight / static_cast<double>(quiz.answer.size());
            } else if (quiz.choices.empty() || std::ranges::count(quiz.choices, label) > 0) {
                rejects += quiz.weight;
            }
        }
        CHECK_THAT(row[label].accepts, near(accepts, 1e-4));
        CHECK_THAT(row[label].rejects, near(rejects, 1e-4));
        total += accepts;
    }
    CHECK_THAT(row.total, near(total, 1e-4));
}

template <class Scalar>
void check_counts(const ConfusionTensor<Scalar>& tensor, const std::vector<QuizAnswer>& answers) {
    for (std::uint32_t label = 0; label < tensor_sizes.classes; ++label) {
        check_row(tensor.crowd_row(ClassId{label}), answers, [](const QuizAnswer&) { return true; });
        for (std::uint32_t id = 0; id < tensor_sizes.annotators; ++id) {
            check_row(tensor.row(AnnotatorId{id}, ClassId{label}), answers,
                      [id](const QuizAnswer& quiz) { return quiz.annotator == AnnotatorId{id}; });
        }
    }
}

}  // namespace

TEMPLATE_TEST_CASE("The tensor's counts are those of a dense count, whole or merged", "", float, double) {
    Random random(GENERATE(1U, 2U, 3U));
    const auto answers = mixed_answers(60, random);
    check_counts(tensor_of<TestType>(answers), answers);
    const std::span all(answers);
    check_counts(tensor_of<TestType>(all.first(25)) + tensor_of<TestType>(all.subspan(25)), answers);
    CHECK(ConfusionTensor<TestType>() + tensor_of<TestType>(all) == tensor_of<TestType>(all));

    auto doubled = tensor_of<TestType>(answers);
    const auto& itself = doubled;
    doubled += itself;
    CHECK(doubled == tensor_of<TestType>(all) + tensor_of<TestType>(all));
}

TEST_CASE("A tensor built from evidence is the same in any order of answers") {
    Random random(4);
    auto answers = mixed_answers(200, random);
    const auto build = [&] {
        Evidence<float> evidence(tensor_sizes);
        for (const QuizAnswer& quiz : answers) {
            evidence.add_quiz_answer(quiz);
        }
        return ConfusionTensor(evidence);
    };
    const auto first = build();
    check_counts(first, answers);
    portable::shuffle(answers, random);
    CHECK(build() == first);
    CHECK(std::ranges::is_sorted(first.rows(AnnotatorId{1}), {}, &ConfusionRow<float>::true_class));
}

TEST_CASE("The tensor stores only what has evidence") {
    ConfusionTensor<> tensor({.classes = 100'000, .annotators = 100'000});
    tensor.add({.annotator = AnnotatorId{5}, .true_class = ClassId{70'000}, .answer = {ClassId{9}}});
    CHECK(tensor.rows(AnnotatorId{4}).empty());
    REQUIRE(tensor.rows(AnnotatorId{5}).size() == 1);
    const auto& row = tensor.rows(AnnotatorId{5}).front();
    CHECK(row.cells == std::vector<ConfusionCell<double>>{{ClassId{9}, 1, 0}});
    CHECK(row[ClassId{10}].rejects == 1);
    CHECK(tensor.expected(AnnotatorId{5}, ClassId{70'000}).listed().size() == 2);
}

TEST_CASE("Expected confusion is the posterior mean, and Eigen gets the same numbers") {
    ConfusionTensor<> tensor({.classes = 5, .annotators = 2});
    const AnnotatorId ann{0};
    tensor.add({.annotator = ann, .true_class = ClassId{1}, .answer = {ClassId{1}}, .weight = 3});
    tensor.add({.annotator = ann, .true_class = ClassId{1}, .answer = {ClassId{2}}});
    tensor.add({.annotator = AnnotatorId{1}, .true_class = ClassId{1}, .answer = {ClassId{2}}, .weight = 4});
    const ConfusionPrior prior{.accuracy = 0.6, .strength = 2};

    const auto own = tensor.to_dense(ann, prior);
    CHECK_THAT(own(1, 1), near(4.2 / 6));
    CHECK_THAT(own(1, 2), near(1.2 / 6));
    CHECK_THAT(own(1, 4), near(0.2 / 6));
    CHECK_THAT(own(3, 3), near(0.6));
    CHECK(own.rowwise().sum().isOnes(1e-12));
    CHECK_THAT(tensor.crowd_to_dense(prior)(1, 2), near(5.2 / 10));
    CHECK_THAT(tensor.skill(ann, ClassId{1}), near(3.025 / 5));
    CHECK_THAT(tensor.skill(ann, ClassId{0}), near(0.025));
    CHECK(tensor.to_sparse(ann).nonZeros() == 2);
    CHECK(tensor.to_sparse(ann).coeff(1, 1) == 3);
    CHECK(tensor.crowd_to_sparse().coeff(1, 2) == 5);
    CHECK(ConfusionTensor<>({.classes = 1}).crowd_expected(ClassId{0})[ClassId{0}] == 1);
    CHECK(ConfusionTensor<>().crowd_to_dense().size() == 0);
}

TEST_CASE("The tensor refuses bad input and stays as it was") {
    ConfusionTensor<> tensor(tensor_sizes);
    const auto before = tensor;
    const ClassId a{0};
    const ClassId b{1};
    CHECK_THROWS_WITH(tensor.add({.annotator = AnnotatorId{3}, .answer = {a}}), says("annotator is 3"));
    CHECK_THROWS_WITH(tensor.add({.answer = {a, ClassId{7}}}), says("answer is 7"));
    CHECK_THROWS_WITH(tensor.add({.answer = {a, ClassId{2}}, .choices = {a, b}}), says("not among"));
    CHECK_THROWS_WITH(tensor.add({.answer = {a}, .weight = std::numeric_limits<double>::quiet_NaN()}), says("weight"));
    CHECK_THROWS_WITH(tensor.grow({.classes = 6, .annotators = 9}), says("classes is 6"));
    CHECK_THROWS_WITH(tensor.crowd_expected(a, {.strength = 0}), says("strength is 0"));
    CHECK(tensor == before);
}
