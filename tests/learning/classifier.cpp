#include <cmath>
#include <fstream>

#include "learning/problems.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"

using namespace testing;

namespace {

Problem taught_problem() {
    Problem problem(1, 5, 20, 6, 0.4);
    problem.add_examples_of_all(3);
    return problem;
}

}  // namespace

TEST_CASE("New items are scored as items without a label are", "[learning]") {
    Problem problem = taught_problem();
    problem.features.set(3, {});
    const Learned<double> learned = problem.learn();
    CHECK(learned.scores[ItemId{3}].listed().empty());
    CHECK(learned.classifier->score(problem.features) == learned.scores);
    CHECK(
        learned.classifier->score(problem.features[7]).to_dense().isApprox(learned.scores[ItemId{7}].to_dense(), 1e-5));
    CHECK_THROWS_WITH(learned.classifier->score(std::vector{1.0F}), says("length of a feature vector is 1"));
    CHECK_THROWS_WITH(learned.classifier->score(std::vector<float>(6, NAN)), says("must be finite"));
    CHECK_THAT(learned.classifier->score(std::vector<float>(6, 3e38F)).to_dense().sum(), near(1, 1e-6));
}

TEST_CASE("It finds an item's nearest examples, and a class's look-alikes", "[learning]") {
    Problem problem(2, 7, 14, 16, 0.3);
    for (std::size_t label = 0; label < 6; ++label) {
        problem.add_examples(label == 5 ? 2 : label, 4);
    }
    std::fill(problem.examples.labels.end() - 4, problem.examples.labels.end(), ClassId{5});  // It looks just like 2.
    const FeatureClassifier<> classifier = problem.learn().classifier.value();

    const auto nearest = classifier.nearest_examples(problem.examples.features[5], 4);
    REQUIRE(nearest.size() == 4);
    CHECK((nearest[0].id == 5 && nearest[0].similarity > 0.999 && nearest[3].id / 4 == 1));
    CHECK(nearest[1].similarity > nearest[3].similarity);
    const auto of_class = classifier.nearest_examples(problem.features[1], 9, ClassId{3});
    CHECK((of_class.size() == 4 && of_class[0].id / 4 == 3));

    const auto alike = classifier.look_alikes(ClassId{2}, 9);
    REQUIRE(alike.size() == 5);
    CHECK(alike[0].id == ClassId{5});
    CHECK(alike[0].similarity > alike[1].similarity + 0.5);
    CHECK(classifier.look_alikes(ClassId{6}, 9).empty());
    CHECK_THROWS_WITH(classifier.look_alikes(ClassId{7}, 1), says("class is 7"));
}

TEST_CASE("A saved classifier is restored exactly, and a damaged one is refused or harmless", "[learning]") {
    const Problem problem = taught_problem();
    const Learned<double> learned = problem.learn();
    const ModelData data = learned.classifier->save();
    const FeatureClassifier<> restored(data);
    CHECK(restored.save() == data);
    CHECK(restored.score(problem.features) == learned.scores);
    CHECK_THROWS_WITH(FeatureClassifier<>(ModelData{{2}, {}}), says("version is 2"));
    CHECK_THROWS_AS(FeatureClassifier<>(ModelData{}), InvalidArgument);
    for (std::size_t place = 0; place < data.reals.size(); ++place) {
        ModelData damaged = data;
        damaged.reals[place] = NAN;
        REQUIRE_THROWS_AS(FeatureClassifier<>(damaged), InvalidArgument);
    }
    for (std::size_t place = 0; place < data.integers.size(); ++place) {
        for (const std::uint32_t value : {0U, 9U, 0xffffffffU}) {
            ModelData damaged = data;
            damaged.integers[place] = value;
            try {
                const Distribution<double> scores = FeatureClassifier<>(damaged).score(problem.features[0]);
                CHECK(scores.top().label == ClassId{0});
            } catch (const InvalidArgument& error) {
                CHECK_THAT(error.what(), says("must be"));
            }
        }
    }
}

// Users hold such data, so the fixture is never written again.
TEST_CASE("A classifier of version 1 opens whole", "[learning]") {
    std::ifstream file(source_folder() + "/tests/frozen/classifier_1.txt");
    ModelData data;
    const auto read = [&](auto& list) {
        std::size_t size = 0;
        file >> size;
        list.resize(size);
        std::ranges::for_each(list, [&](auto& number) { file >> number; });
    };
    std::vector<double> expected;
    read(data.integers);
    read(data.reals);
    read(expected);
    const std::vector features{2000.0F, 1.5F, 1.5F, 1500.0F, 2.0F, 1.0F};
    const FeatureClassifier<> classifier(data);
    REQUIRE(expected.size() == 5);
    for (std::uint32_t label = 0; label < 5; ++label) {
        CHECK_THAT(classifier.score(features)[ClassId{label}], near(expected[label], 1e-5));
    }
    CHECK(classifier.nearest_examples(features, 99).size() == 15);
}
