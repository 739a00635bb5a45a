#include <algorithm>
#include <array>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/success.hpp>
#include <crowdsage/core/random.hpp>
#include <limits>
#include <vector>

#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

namespace {

constexpr AnnotatorId ada{0};
constexpr AnnotatorId bea{1};
constexpr ClassId oak{0};
constexpr ClassId elm{1};

}  // namespace

TEMPLATE_TEST_CASE("A skill counts quiz answers and settled votes, and starts from untrained", "", float, double) {
    ConfusionTensor<TestType> tensor({.classes = 3, .annotators = 2});
    tensor.add({.annotator = ada, .true_class = oak, .answer = {oak}, .weight = 8});
    tensor.add({.annotator = ada, .true_class = oak, .answer = {elm}});
    Skills skills(tensor);
    CHECK_THAT(skills.skill(ada, oak), near(8.025 / 10, 1e-6));
    CHECK_THAT(skills.skill(bea, oak), near(0.025, 1e-6));

    skills.add_votes(std::array{Vote{ada, oak}, Vote{bea, oak, 0.5}, Vote{bea, elm, 0.5}}, oak);
    skills.add_answer(bea, elm, std::array{oak, elm});
    CHECK_THAT(skills.skill(ada, oak), near(9.025 / 11, 1e-6));
    CHECK_THAT(skills.skill(bea, oak), near(0.525 / 2, 1e-6));
    CHECK_THAT(skills.skill(bea, elm), near(0.525 / 2, 1e-6));

    skills.remove(ada, {oak, 1, 1});
    skills.remove(bea, {elm, 0.5, 1});
    CHECK_THAT(skills.skill(ada, oak), near(8.025 / 10, 1e-6));
    CHECK(skills.learners(elm).empty());
}

TEST_CASE("The class index follows every change, and the records restore everything") {
    const Sizes sizes{.classes = 6, .annotators = 9};
    Skills<> skills(sizes);
    Random random(1);
    for (int step = 0; step < 500; ++step) {
        const auto annotator = static_cast<AnnotatorId>(random() % sizes.annotators);
        const Practice record{static_cast<ClassId>(random() % sizes.classes), 1, 2, 1.0 * step};
        if (step % 7 == 0) {
            skills.set(annotator, {record});
        } else if (step % 3 == 0 && !skills.practice(annotator).empty()) {
            skills.remove(annotator, {skills.practice(annotator).front().label, 1, 2});
        } else {
            skills.add(annotator, record);
        }
        Skills<> restored(sizes);
        for (std::uint32_t id = 0; id < sizes.annotators; ++id) {
            const auto records = skills.practice(AnnotatorId{id});
            restored.set(AnnotatorId{id}, {records.rbegin(), records.rend()});
            REQUIRE(std::ranges::count(skills.learners(record.label), AnnotatorId{id}) ==
                    std::ranges::count(records, record.label, &Practice::label));
        }
        REQUIRE(restored == skills);
    }
}

TEST_CASE("Skills fade towards untrained, by a model that can be replaced") {
    const auto skill_at = [](const Fading& fading, double now) {
        Skills<> skills({.classes = 2, .annotators = 1}, {.fading = fading});
        skills.add(ada, {oak, 3, 3, 100});
        skills.add(ada, {oak, 0, 1, 40});
        return skills.skill(ada, oak, now);
    };
    const double fresh = 3.025 / 5;
    CHECK_THAT(skill_at({}, 1e9), near(fresh));
    CHECK_THAT(skill_at(exponential_fading(10, 0), 50), near(fresh));
    CHECK_THAT(skill_at(exponential_fading(10, 0), 110), near((fresh + 0.025) / 2));
    CHECK_THAT(skill_at(exponential_fading(10), 140), near((fresh + 0.025) / 2));
    CHECK_THAT(skill_at([](const Practice&, double elapsed) { return elapsed > 5 ? 0 : 1; }, 106), near(0.025));
    CHECK_THROWS_WITH(skill_at([](const Practice&, double) { return 2; }, 106), says("fading model's result is 2"));
    CHECK_THROWS_WITH(exponential_fading(0), says("half_life is 0"));
}

TEST_CASE("Success is probability times skill over all classes, listed or not") {
    Skills<> skills({.classes = 6, .annotators = 1});
    skills.set(ada, {{oak, 9, 9}, {ClassId{2}, 0, 4}, {ClassId{5}, 3, 4}});
    const Distribution<double> item(6, {{oak, 0.5}, {elm, 0.2}, {ClassId{2}, 0.1}});
    double expected = 0;
    for (std::uint32_t label = 0; label < 6; ++label) {
        expected += item[ClassId{label}] * skills.skill(ada, ClassId{label});
    }
    CHECK_THAT(success_probability(item, skills, ada), near(expected));
    CHECK_THROWS_WITH(success_probability(Distribution<double>(5), skills, ada), says("classes is 5"));
}

TEST_CASE("Skills refuse bad input and stay as they were") {
    Skills<> skills({.classes = 2, .annotators = 2});
    skills.add(ada, {oak, 1, 2});
    const auto before = skills;
    CHECK_THROWS_WITH(skills.add(ada, {elm, 2, 1}), says("right answers is 2"));
    CHECK_THROWS_WITH(skills.add(ada, {elm, 1, 1, std::numeric_limits<double>::infinity()}), says("time is inf"));
    CHECK_THROWS_WITH(skills.add(AnnotatorId{2}, {elm, 1, 1}), says("annotator is 2"));
    CHECK_THROWS_WITH(skills.add_votes(std::array{Vote{bea, oak}, Vote{AnnotatorId{2}, oak}}, oak), says("annotator"));
    CHECK_THROWS_WITH(skills.add_votes(std::array{Vote{bea, oak}, Vote{ada, ClassId{2}}}, oak), says("label is 2"));
    CHECK_THROWS_WITH(skills.set(ada, {{elm, 1, 1}, {elm, 1, 1}}), says("listed twice"));
    CHECK_THROWS_WITH(skills.remove(ada, {oak, 1, 3}), says("to remove is 3"));
    CHECK_THROWS_WITH(skills.remove(bea, {oak, 0, 1}), says("to remove is 1"));
    CHECK(skills == before);
}
