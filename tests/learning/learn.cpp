#include <cmath>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <numeric>

#include "learning/problems.hpp"
#include "support/catch.hpp"

using namespace testing;

TEST_CASE("Examples alone, or lone votes alone, give calibrated scores", "[learning]") {
    for (const bool voted : {false, true}) {
        Problem problem(1, 40, 2000, 24, 1.3);
        voted ? problem.add_votes() : problem.add_examples_of_all(8);
        const Learned<double> learned = problem.learn();
        double confidence = 0;
        for (std::uint32_t item = 0; item < 2000; ++item) {
            confidence += learned.scores[ItemId{item}].top().probability / 2000;
            REQUIRE(learned.scores[ItemId{item}].listed().size() <= 20);
        }
        CAPTURE(voted);
        CHECK(problem.accuracy(learned.scores) > 0.75);
        CHECK_THAT(confidence, near(problem.accuracy(learned.scores), 0.06));
        CHECK_THAT(learned.agreement.value(), near(problem.accuracy(learned.scores) * (voted ? 0.8 : 1), 0.06));
        CHECK(learned.teachers == (voted ? 2000 : 320));
    }
}

TEST_CASE("A class with one example holds its own against one with thousands, and one with none keeps its share",
          "[learning]") {
    Problem problem(2, 4, 400, 24, 0.7);
    problem.add_examples(0, 1);
    problem.add_examples(1, 3000);
    problem.add_examples(2, 5);
    const Learned<double> learned = problem.learn();
    CHECK(learned.taught_classes == 3);
    CHECK(problem.accuracy(learned.scores, [](std::size_t item) { return item % 4 == 0; }) > 0.9);
    for (std::uint32_t item = 0; item < 400; ++item) {
        CHECK(learned.scores[ItemId{item}].top().probability < 0.76);
    }
    CHECK_THAT(problem.learn({.unused_classes = 1}).scores[ItemId{1}].top().probability,
               near(learned.scores[ItemId{1}].top().probability / 0.75, 1e-6));
}

TEST_CASE("One example of each class is enough to learn from, and not enough to be sure", "[learning]") {
    Problem problem(3, 30, 300, 32, 0.6);
    problem.add_examples_of_all(1);
    const Learned<double> learned = problem.learn();
    CHECK_FALSE(learned.agreement);
    CHECK(problem.accuracy(learned.scores) > 0.85);
    for (std::uint32_t item = 0; item < 300; ++item) {
        CHECK(learned.scores[ItemId{item}].top().probability < 0.85);
    }
}

TEST_CASE("Useless features give no scores, and neither does one class", "[learning]") {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
        Problem problem(seed, 2 + 3 * seed, 300, 4 * seed, seed == 1 ? 0 : 1);
        for (std::size_t item = 0; item < 300; ++item) {
            problem.features.set(item, problem.clusters(ClassId{0}));  // For the first seed they are all the same.
        }
        problem.add_votes();
        const Learned<double> learned = problem.learn();
        CHECK((!learned.classifier && learned.scores.listed() == 0 && learned.scores.items() == 300));
    }
    Problem lonely(1, 3, 30);
    CHECK_FALSE(lonely.learn().classifier);
    lonely.add_examples(0, 5);
    CHECK_FALSE(lonely.learn().classifier);
    CHECK_FALSE(learn_classifier(lonely.evidence, {}).classifier);
}

TEST_CASE("Scale, offset, constant features, order and threads change nothing", "[learning][threads]") {
    Problem problem(4, 10, 1200);
    problem.add_votes();
    const Learned<double> learned = problem.learn();
    CHECK(problem.learn({.threads = 3}).scores == learned.scores);

    Problem changed(4, 10, 1200);
    changed.features = {};
    const VoteTable votes(problem.evidence);
    for (std::uint32_t item = 0; item < 1200; ++item) {
        std::vector<float> row(problem.features[item].begin(), problem.features[item].end());
        row[1] *= 0x1p100F;
        row[2] = 7 - row[2];
        row.push_back(3);
        changed.features.set(1199 - item, row);
        changed.evidence.add_vote(ItemId{1199 - item}, AnnotatorId{item % Problem::voters},
                                  votes[ItemId{item}][0].label);
    }
    const auto scores = changed.learn().scores;
    for (std::uint32_t item = 0; item < 1200; ++item) {
        REQUIRE_THAT(scores[ItemId{1199 - item}][problem.truth(item)],
                     near(learned.scores[ItemId{item}][problem.truth(item)], 0.02));
    }
}

TEST_CASE("A single feature is enough", "[learning]") {
    Problem problem(5, 3, 300, 1);
    for (std::size_t item = 0; item < 300; ++item) {
        problem.features.set(item, std::vector{static_cast<float>(static_cast<double>(item % 3) +
                                                                  portable::uniform(problem.random) / 2)});
    }
    problem.add_votes();
    CHECK(problem.accuracy(problem.learn().scores) > 0.95);
}

TEST_CASE("A vote that takes the label which it was shown teaches nothing", "[learning]") {
    Problem problem(6, 4, 40);
    for (std::uint32_t item = 0; item < 40; ++item) {
        problem.evidence.add_vote(ItemId{item}, AnnotatorId{0}, problem.truth(item),
                                  {.shown = problem.truth(item < 30 ? item : item + 1)});
    }
    CHECK(problem.learn().teachers == 10);
}

TEST_CASE("Learned scores mend lone votes, and validate few wrong ones", "[learning]") {
    Problem problem(7, 30, 1500, 24, 1.2);
    problem.add_votes();
    const double before = problem.accuracy(infer_pooled(problem.evidence).posterior);
    problem.evidence.set_priors(problem.learn().scores);
    const auto result = infer_pooled(problem.evidence);
    CHECK(problem.accuracy(result.posterior) > before + 0.1);
    CHECK_FALSE(result.findings.classifier_learned_votes);
    double validated = 0;
    double right = 0;
    for (std::uint32_t item = 0; item < 1500; ++item) {
        if (const auto top = result.posterior[ItemId{item}].top(); top.probability >= 0.99) {
            ++validated;
            right += top.label == problem.truth(item) ? 1 : 0;
        }
    }
    CHECK(validated > 300);
    CHECK(right > 0.99 * validated);
}

TEST_CASE("A voter who swaps two classes is not confirmed by their own votes on other items", "[learning]") {
    Problem problem(9, 6, 300, 16, 0.4);
    problem.add_examples_of_all(5);
    for (std::uint32_t item = 0; item < 300; ++item) {
        problem.evidence.add_vote(ItemId{item}, AnnotatorId{0}, problem.truth(item % 6 < 2 ? item ^ 1U : item));
    }
    problem.evidence.set_priors(problem.learn().scores);
    const auto result = infer_pooled(problem.evidence);
    for (std::uint32_t item = 0; item < 300; ++item) {
        REQUIRE(result.posterior[ItemId{item}].top().probability < 0.95);
    }
}

TEST_CASE("Learned scores are never taken to have learned the votes, however well they agree", "[learning]") {
    Problem problem(10, 6, 900, 16, 0.3);
    for (std::uint32_t item = 0; item < 900; ++item) {
        problem.evidence.add_vote(ItemId{item}, AnnotatorId{item % Problem::voters}, problem.truth(item));
    }
    problem.evidence.set_priors(problem.learn().scores);
    CHECK(infer_pooled(problem.evidence).posterior[ItemId{0}].top().probability > 0.99);
}

TEST_CASE("Good examples do not vouch for items whose rows are in the wrong order", "[learning]") {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
        Problem problem(seed, 60, 900, 200, 1);
        std::vector<std::size_t> rows(900);
        std::iota(rows.begin(), rows.end(), 0);
        portable::shuffle(rows, problem.random);
        problem.features = problem.features.select(rows);
        problem.add_votes();
        CHECK_FALSE(problem.learn().classifier);
        problem.add_examples_of_all(5);
        CHECK_FALSE(problem.learn().classifier);
    }
}

TEST_CASE("A few wild rows do not spoil the others", "[learning]") {
    Problem problem(11, 20, 400, 24, 1);
    problem.add_examples_of_all(5);
    const double before = problem.accuracy(problem.learn().scores);
    for (const float factor : {1e3F, 1e6F, 1e20F}) {
        std::vector<float> wild = problem.clusters(ClassId{0});
        std::ranges::for_each(std::span(wild).first(12), [factor](float& number) { number *= factor; });
        problem.features.set(static_cast<std::size_t>(std::log10(factor)), wild);
    }
    CHECK(problem.accuracy(problem.learn().scores) > before - 0.02);
}

TEST_CASE("Bad features and examples are refused", "[learning]") {
    Problem problem(8, 3, 6, 2);
    CHECK_THROWS_WITH(problem.features.set(0, std::vector{1.0F}), says("length of a feature vector is 1"));
    CHECK_THROWS_WITH(problem.features.set(4, std::vector{1.0F, NAN}), says("feature 1 of row 4 is"));
    CHECK_THROWS_WITH(Features(Eigen::MatrixXd::Constant(1, 1, INFINITY)), says("must be finite"));
    CHECK_THROWS_WITH(Features(Eigen::MatrixXf::Zero(1, max_feature_size + 1)), says("from 1 to 8192"));
    const Features three(Eigen::MatrixXf::Ones(1, 3));
    const Features two(Eigen::MatrixXf::Ones(1, 2));
    CHECK_THROWS_WITH(learn_classifier(problem.evidence, problem.features, {three, {ClassId{0}}}),
                      says("examples' features is 3"));
    CHECK_THROWS_WITH(learn_classifier(problem.evidence, problem.features, {two, {ClassId{3}}}),
                      says("example's label is 3"));
    CHECK_THROWS_WITH(learn_classifier(problem.evidence, problem.features, {two, {}}), says("examples' labels is 0"));
    CHECK_THROWS_WITH(problem.learn({.settings = LearnedSettings{.floor = 2}}), says("floor is 2"));
    problem.features.set(6, std::vector{1.0F, 2.0F});
    CHECK_THROWS_WITH(problem.learn(), says("rows of features is 7"));
}
