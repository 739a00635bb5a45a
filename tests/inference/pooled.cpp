#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/evaluation/confidence.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <crowdsage/inference/infer.hpp>

#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// The share of items that reach 0.99, and the share of those that are right.
std::pair<double, double> validated_and_right(const SimulatedCrowd<>& crowd, const InferenceResult<double>& result) {
    std::vector<TrueLabel> truth = true_labels(crowd.truth);
    std::erase_if(truth, [&](const TrueLabel& label) { return crowd.evidence.known(label.item).has_value(); });
    const ReliabilityBin top = reliability_table(result.posterior, truth, {.edges = {0, 0.99, 1}}).back();
    return {static_cast<double>(top.items) / static_cast<double>(truth.size()), top.accuracy};
}

}  // namespace

TEST_CASE("the default candidates validate what all 200 classes validate") {
    const double classified = GENERATE(0.0, 1.0);
    const std::size_t votes = GENERATE(3, 5);
    const SimulatedCrowd<> crowd(
        {.sizes = {200, 800, 30}, .votes_per_item = votes, .classified = classified, .quiz_answers = 1500}, 1);
    const auto cut = infer_pooled(crowd.evidence);
    const auto all = infer_pooled(
        crowd.evidence, {.fixed = all_fixed(cut.model->parameters()), .candidates = {.all_up_to = max_count}});
    int differing = 0;
    double distance = 0;
    for (std::uint32_t id = 0; id < 800; ++id) {
        const ItemId item{id};
        const auto [low, high] =
            std::minmax({cut.posterior[item].top().probability, all.posterior[item].top().probability});
        differing += high >= 0.99 && low < 0.988 ? 1 : 0;  // Dozens of items lie within a hair of the threshold.
        distance += farthest(cut.posterior[item].to_dense(), all.posterior[item].to_dense());
    }
    CAPTURE(classified, votes);
    CHECK(differing <= 2);
    CHECK(distance / 800 < 0.004);
    CHECK(cut.posterior.listed() < all.posterior.listed() / 10);
}

TEST_CASE("pooled stays near the majority when most of 1,000 classes are seen once or twice") {
    const SimulatedCrowd<> crowd({.sizes = {1000, 1500, 40}, .votes_per_item = 3, .worst = 0.55}, GENERATE(1U, 2U));
    CHECK(crowd.accuracy(infer_pooled(crowd.evidence).posterior) >
          crowd.accuracy(infer_majority(crowd.evidence).posterior) - 0.04);
}

TEST_CASE("pooled finds a classifier's temperature, beats the majority and means its 0.99") {
    const SimulatedCrowd<> crowd({.sizes = {100, 3000, 300}, .classified = 1, .overconfidence = 2, .worst = 0.4}, 4);
    const auto result = infer_pooled(crowd.evidence);
    CHECK(result.converged);
    CHECK_THAT(result.model->parameters().temperature, near(2, 0.3));
    CHECK(crowd.accuracy(result.posterior) > crowd.accuracy(infer_majority(crowd.evidence).posterior) + 0.01);
    const auto [validated, right] = validated_and_right(crowd, result);
    CHECK(validated > 0.1);
    CHECK(right >= 0.99);
    // These voters are independent, which real ones are not, so it is too timid with them.
    for (const ReliabilityBin& bin :
         reliability_table(result.posterior, true_labels(crowd.truth), {.edges = {0, 0.6, 0.8, 0.9, 1}})) {
        CHECK(bin.accuracy >= bin.confidence - 0.02);
        CHECK(bin.accuracy < bin.confidence + 0.2);
    }
}

TEST_CASE("known labels reveal a mistake that everyone makes") {
    CrowdRecipe recipe{.sizes = {5, 1500, 40}, .votes_per_item = 7, .worst = 0.9, .misleading = 0.1};
    const SimulatedCrowd<> unchecked(recipe, 5);
    CHECK(validated_and_right(unchecked, infer_pooled(unchecked.evidence)).second < 0.93);
    recipe.known = 0.2;
    const SimulatedCrowd<> checked(recipe, 5);
    const auto result = infer_pooled(checked.evidence);
    CHECK(validated_and_right(checked, result).first < 0.01);
    CHECK(checked.accuracy(result.posterior) > 0.9);
}

TEST_CASE("known labels that favour a hard class do not make the other items doubtful") {
    Random random(13);
    Evidence<double> evidence({.classes = 2, .items = 3000, .annotators = 30});
    std::vector<TrueLabel> truth;
    for (std::uint32_t id = 0; id < 3000; ++id) {
        const ItemId item{id};
        const std::uint32_t label = id % 10 == 0 ? 1 : 0;
        const bool overlooked = label == 1 && detail::uniform(random) < 0.3;  // By everyone, so no vote shows it.
        for (const ClassId voter : some_classes(random, 30, 5)) {
            const bool says_one = (label == 1 && !overlooked) == (detail::uniform(random) < 0.9);
            evidence.add_vote(item, static_cast<AnnotatorId>(voter), ClassId{says_one ? 1U : 0U});
        }
        if (id % 20 < 2) {  // Half of the known labels are of the rare class.
            evidence.set_known(item, ClassId{label});
        } else {
            truth.push_back({item, ClassId{label}});
        }
    }
    CHECK(calibration_error(infer_pooled(evidence).posterior, truth) < 0.06);
}

TEST_CASE("known labels of one class hardly raise the confidence") {
    SimulatedCrowd<> crowd({.sizes = {4, 2000, 30}, .votes_per_item = 5}, 14);
    const auto raises = [&](const auto& is_known) {
        Evidence<double> evidence = crowd.evidence;
        for (std::uint32_t id = 0; id < 2000; ++id) {
            evidence.set_known(ItemId{id}, is_known(id) ? std::optional(crowd.truth[id]) : std::nullopt);
        }
        const PooledParameters fitted = infer_pooled(evidence).model->parameters();
        return fitted.sharpness > 1.5 * PooledParameters().sharpness;
    };
    CHECK(raises([](std::uint32_t id) { return id % 4 == 0; }));  // These voters are independent, which is not assumed.
    CHECK_FALSE(raises([&](std::uint32_t id) { return crowd.truth[id] == ClassId{0}; }));
}

TEST_CASE("annotators who answer at random, always the same or as the classifier does are discounted") {
    SimulatedCrowd<> crowd({.sizes = {5, 400, 6}, .classified = 1, .worst = 0.75}, 6);
    const double before = crowd.accuracy(infer_pooled(crowd.evidence).posterior);
    const AnnotatorId random = crowd.evidence.add_annotator();
    const AnnotatorId copier = crowd.evidence.add_annotator();
    const std::array same{crowd.evidence.add_annotator(), crowd.evidence.add_annotator()};
    for (std::uint32_t id = 0; id < 400; ++id) {
        const ItemId item{id};
        crowd.evidence.add_vote(item, random, crowd.any_class());
        crowd.evidence.add_vote(item, copier, crowd.evidence.priors()[item].top().label);
        std::ranges::for_each(same,
                              [&](AnnotatorId annotator) { crowd.evidence.add_vote(item, annotator, ClassId{2}); });
    }
    const auto result = infer_pooled(crowd.evidence);
    CHECK(crowd.accuracy(result.posterior) >= before - 0.01);
    CHECK(crowd.accuracy(infer_majority(crowd.evidence).posterior) < before - 0.05);
    for (const AnnotatorId annotator : {random, copier, same[0], same[1]}) {
        CHECK(result.model->inattention(annotator) > 0.9);
    }
    for (std::uint32_t annotator = 0; annotator < 6; ++annotator) {
        CHECK(result.model->inattention(AnnotatorId{annotator}) < 0.01);
    }
}

TEST_CASE("an annotator who does not look is found even if no belief has to move") {
    SimulatedCrowd<> crowd({.sizes = {5, 100, 3}, .known = 1, .worst = 0.9}, 6);
    const PooledModel<double> start = *infer_pooled(crowd.evidence).model;
    const AnnotatorId same = crowd.evidence.add_annotator();
    for (std::uint32_t item = 0; item < 50; ++item) {
        crowd.evidence.add_vote(ItemId{item}, same, ClassId{2});
    }
    CHECK(infer_pooled(crowd.evidence).model->inattention(same) > 0.9);
    CHECK(infer_pooled(crowd.evidence, start, {}).model->inattention(same) > 0.9);
}

TEST_CASE("quiz answers settle a disagreement, and can speak against a lone voter") {
    Evidence<double> evidence({.classes = 2, .items = 2, .annotators = 2});
    for (std::uint32_t count = 0; count < 40; ++count) {
        const ClassId shown{count % 2};
        evidence.add_quiz_answer({AnnotatorId{0}, shown, {ClassId{1 - count % 2}}});
        evidence.add_quiz_answer({AnnotatorId{1}, shown, {shown}});
    }
    evidence.add_vote(ItemId{0}, AnnotatorId{0}, ClassId{0});
    evidence.add_vote(ItemId{0}, AnnotatorId{1}, ClassId{1});
    evidence.add_vote(ItemId{1}, AnnotatorId{0}, ClassId{0});
    const auto result = infer_pooled(evidence);
    CHECK(result.posterior[ItemId{0}][ClassId{1}] > 0.8);
    CHECK(result.posterior[ItemId{1}].top().label == ClassId{1});
    CHECK(result.confusion.row(AnnotatorId{1}, ClassId{0})[ClassId{0}] > 0.8);
    CHECK(result.confusion.row(AnnotatorId{0}, ClassId{0})[ClassId{0}] < 0.3);
}

TEST_CASE("many agreeing votes win for a look-alike that the classifier left out, however correlated they are") {
    SimulatedCrowd<> crowd({.sizes = {10, 400, 40}, .classified = 1, .worst = 0.7}, 7);
    crowd.evidence.grow({10'000, 401, 40});
    const ItemId item{400};
    crowd.evidence.set_prior(item, {{ClassId{0}, 1}});
    for (std::uint32_t annotator = 0; annotator < 20; ++annotator) {
        crowd.evidence.add_vote(item, AnnotatorId{annotator}, ClassId{1});
    }
    const auto result = infer_pooled(crowd.evidence, {.fixed = {.repeat_odds = 0.25}});
    CHECK(result.posterior[item].top().label == ClassId{1});
}

TEST_CASE("what a classifier leaves unlisted goes to look-alikes before strangers") {
    SimulatedCrowd<> crowd({.sizes = {10, 400, 40}, .classified = 1}, 7);
    crowd.evidence.grow({10'000, 401, 40});
    const ItemId item{400};
    crowd.evidence.set_prior(item, {{ClassId{0}, 0.9}});
    for (std::uint32_t annotator = 0; annotator < 3; ++annotator) {
        crowd.evidence.add_vote(item, AnnotatorId{annotator}, ClassId{1});
    }
    const auto result = infer_pooled(crowd.evidence, {.fixed = {.temperature = 1}});
    CHECK(result.posterior[item].top().label == ClassId{1});
    // Spread evenly, the rest would put it 90,000 to 1 behind.
    CHECK(explain(result, crowd.evidence, item).prior > -std::log(1000));
}

TEST_CASE("a crowd that knows nothing does not drag the labels far below the classifier's") {
    SimulatedCrowd<> crowd({.sizes = {200, 1500, 100}, .votes_per_item = 0, .classified = 1, .overconfidence = 2}, 8);
    for (std::uint32_t round = 0; round < 6; ++round) {
        for (std::uint32_t vote = 0; vote < 700; ++vote) {  // Each of them knows four names.
            const auto annotator = static_cast<std::uint32_t>(detail::uniform_index(crowd.random, 100));
            crowd.evidence.add_vote(ItemId{(round * 700 + vote) % 1500}, AnnotatorId{annotator},
                                    static_cast<ClassId>(detail::mix(4 * annotator + vote % 4) % 40));
        }
        const auto result = infer_pooled(crowd.evidence);
        CAPTURE(round);
        CHECK(crowd.accuracy(result.posterior) > crowd.accuracy(crowd.evidence.priors()) - 0.05);
    }
}

TEST_CASE("a classifier that gives bare labels is not taken at its word") {
    for (const std::size_t votes : {1, 4}) {
        SimulatedCrowd<> crowd({.sizes = {5, 1000, 30}, .votes_per_item = votes, .classified = 1, .worst = 0.7}, 10);
        for (std::uint32_t id = 0; id < 1000; ++id) {
            crowd.evidence.set_prior(ItemId{id}, {{crowd.evidence.priors()[ItemId{id}].top().label, 1}});
        }
        const auto result = infer_pooled(crowd.evidence);
        CAPTURE(votes);
        // With one vote for each item, nothing shows whether the voter or the classifier is the better.
        CHECK(crowd.accuracy(result.posterior) >= crowd.accuracy(crowd.evidence.priors()) + (votes > 1 ? 0.2 : 0));
        const auto [validated, right] = validated_and_right(crowd, result);
        CHECK((validated == 0 || right >= 0.99));
    }
}

TEST_CASE("annotators who vote once or twice do not confirm each other") {
    const SimulatedCrowd<> crowd({.sizes = {2, 1500, 3000}, .worst = 0.75, .best = 0.75}, 11);
    const auto result = infer_pooled(crowd.evidence);
    CHECK(crowd.accuracy(result.posterior) > crowd.accuracy(infer_majority(crowd.evidence).posterior) - 0.005);
    CHECK(validated_and_right(crowd, result).first == 0);
}

TEST_CASE("a classifier that overrates a rare class does not overturn the votes") {
    Random random(12);
    Evidence<double> evidence({.classes = 2, .items = 1500, .annotators = 30});
    std::vector<ClassId> truth;
    for (std::uint32_t id = 0; id < 1500; ++id) {
        const std::uint32_t label = id % 8 == 0 ? 1 : 0;
        const auto seen = [&] { return ClassId{detail::uniform(random) < 0.85 ? label : 1 - label}; };
        truth.push_back(ClassId{label});
        evidence.set_prior(ItemId{id}, {{seen(), 0.9}});
        for (const ClassId voter : some_classes(random, 30, 3)) {
            evidence.add_vote(ItemId{id}, static_cast<AnnotatorId>(voter), seen());
        }
    }
    CHECK(accuracy(infer_pooled(evidence).posterior, true_labels(truth)) >
          accuracy(infer_majority(evidence).posterior, true_labels(truth)));
}

TEST_CASE("one known label that proves a lone vote wrong does not turn the others round") {
    Evidence<double> evidence({.classes = 2, .items = 200, .annotators = 5});
    for (std::uint32_t item = 0; item < 200; ++item) {
        evidence.add_vote(ItemId{item}, AnnotatorId{item % 5}, ClassId{item % 2});
    }
    evidence.set_known(ItemId{0}, ClassId{1});
    const auto result = infer_pooled(evidence);
    for (std::uint32_t item = 1; item < 200; ++item) {
        REQUIRE(result.posterior[ItemId{item}].top().label == ClassId{item % 2});
    }
}

TEST_CASE("voters who do far better than in their quizzes validate their labels") {
    SimulatedCrowd<> crowd({.sizes = {100, 600, 30}, .votes_per_item = 6, .worst = 0.99, .best = 0.99}, 16);
    for (std::uint32_t answer = 0; answer < 3000; ++answer) {
        const ClassId shown = crowd.any_class();
        crowd.evidence.add_quiz_answer(
            {AnnotatorId{answer / 100}, shown, {answer % 5 == 0 ? crowd.any_class() : shown}});
    }
    const auto [validated, right] = validated_and_right(crowd, infer_pooled(crowd.evidence));
    CHECK(validated > 0.9);
    CHECK(right == 1);
}

TEST_CASE("known labels on items with votes do not validate an overconfident classifier alone") {
    const SimulatedCrowd<> crowd({.sizes = {5, 3000, 25}, .classified = 0.7, .known = 0.1, .overconfidence = 2.5}, 5);
    const PooledModel<double> model = *infer_pooled(crowd.evidence).model;
    REQUIRE(model.parameters().sharpness > 1.5);
    CHECK(model.score(Distribution<double>(5, {{ClassId{0}, 0.99}}), {})[ClassId{0}] < 0.92);
}

TEST_CASE("a lone vote is not certain") {
    for (const std::size_t classes : {2, 1000}) {
        Evidence<double> evidence({.classes = classes, .items = 200, .annotators = 1});
        for (std::uint32_t item = 0; item < 200; ++item) {
            evidence.add_vote(ItemId{item}, AnnotatorId{0}, ClassId{item % 2});
        }
        CHECK(decide(infer_pooled(evidence).posterior[ItemId{0}]).status == LabelStatus::open);
    }
}

TEST_CASE("pooled refuses options out of range") {
    const Evidence<double> evidence({.classes = 2, .items = 1});
    CHECK_THROWS_WITH(infer_pooled(evidence, {.fixed = {.temperature = 0}}), says("temperature is 0"));
    CHECK_THROWS_WITH(infer_pooled(evidence, {.fixed = {.repeat_odds = std::nan("")}}), says("repeat_odds is"));
    CHECK_THROWS_WITH(infer_pooled(evidence, {.candidates = {.voted = 0}}), says("candidates.voted is 0"));
    CHECK_THROWS_WITH(infer_pooled(evidence, {.max_iterations = 0}), says("max_iterations is 0"));
}

TEST_CASE("pooled stays finite with any parameter at either end of its range") {
    const SimulatedCrowd<float> crowd({.sizes = {30, 40, 12},
                                       .votes_per_item = 10,
                                       .classified = 0.5,
                                       .known = 0.1,
                                       .hesitant = 0.1,
                                       .quiz_answers = 60,
                                       .overconfidence = 5},
                                      9);
    for (const ParameterField& field : parameter_fields) {
        for (const double value : {field.lowest, field.highest}) {
            PooledOptions options;
            options.fixed.*field.fixed = value;
            const auto result = infer_pooled(crowd.evidence, options);
            CAPTURE(field.name, value);
            CHECK(result.model->parameters().*field.value == value);
            CHECK(farthest(result.posterior.to_dense().rowwise().sum(), Eigen::VectorXd::Ones(40)) < 1e-4);
        }
    }
}
