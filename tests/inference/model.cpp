#include <crowdsage/inference/pooled.hpp>
#include <limits>
#include <thread>

#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

SimulatedCrowd<> model_crowd(std::size_t classes, std::size_t items) {
    return {{.sizes = {classes, items, 25},
             .classified = 0.7,
             .known = 0.05,
             .hesitant = 0.05,
             .quiz_answers = 300,
             .overconfidence = 1.5},
            classes};
}

}  // namespace

TEST_CASE("a model gives a fitted item the probabilities that the fit gave it") {
    const std::size_t classes = GENERATE(5, 60, 1000);
    const std::size_t annotators = GENERATE(25, 1500);
    const double hesitant = GENERATE(0.0, 0.2);
    const SimulatedCrowd<> crowd({.sizes = {classes, 1000, annotators},
                                  .classified = 0.7,
                                  .known = 0.05,
                                  .hesitant = hesitant,
                                  .quiz_answers = 300,
                                  .overconfidence = 1.5},
                                 classes);
    const Evidence<double>& evidence = crowd.evidence;
    const auto result = infer_pooled(evidence);
    const VoteTable votes(evidence);
    double worst = 0;
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        const ItemId item{id};
        const double distance = farthest(result.model->rescore(item, evidence.priors()[item], votes[item]).to_dense(),
                                         result.posterior[item].to_dense());
        if (!evidence.known(item)) {
            worst = std::max(worst, distance);
        }
    }
    CAPTURE(classes, annotators, hesitant);
    CHECK(worst == 0);
}

TEST_CASE("a fit that was stopped early does not write off someone who voted once") {
    SimulatedCrowd<> crowd({.sizes = {1000, 500, 25}, .classified = 1}, 2);
    const ItemId item = crowd.evidence.add_item();
    const Vote vote{crowd.evidence.add_annotator(), ClassId{7}};
    crowd.evidence.set_prior(item, {{ClassId{7}, 0.3}, {ClassId{8}, 0.6}});
    crowd.evidence.add_vote(item, vote.annotator, vote.label);
    const auto result = infer_pooled(crowd.evidence, {.max_iterations = 1});
    const auto again = result.model->rescore(item, crowd.evidence.priors()[item], std::array{vote});
    CHECK(farthest(again.to_dense(), result.posterior[item].to_dense()) < 0.05);
}

TEST_CASE("a host's destructor can rescore while its thread ends") {
    const SimulatedCrowd<> crowd({.sizes = {100, 200, 25}, .classified = 1}, 2);
    const PooledModel<double> model = *infer_pooled(crowd.evidence).model;
    const Vote vote{AnnotatorId{0}, ClassId{7}};
    std::vector<Distribution<double>> scores;
    const auto score = [&](const Vote* cast) {
        scores.push_back(model.rescore(ItemId{0}, crowd.evidence.priors()[ItemId{0}], std::array{*cast}));
    };
    std::thread([&] {
        thread_local const std::unique_ptr<const Vote, decltype(score)> at_the_end(&vote, score);
        score(&vote);
    }).join();
    REQUIRE(scores.size() == 2);
    CHECK(scores[0] == scores[1]);
}

TEST_CASE("an item with a new prior is rescored as a refit would score it") {
    const SimulatedCrowd<> crowd({.sizes = {1000, 2000, 25}, .classified = 1, .worst = 0.4}, 3);
    const PooledModel<double> model = *infer_pooled(crowd.evidence).model;
    const VoteTable votes(crowd.evidence);
    double distance = 0;
    for (std::uint32_t id = 0; id < 60; ++id) {
        const ItemId item{id};
        Evidence<double> evidence = crowd.evidence;
        const ClassId least =
            std::ranges::min(evidence.priors()[item].listed(), {}, &ClassProbability<double>::probability).label;
        evidence.set_prior(item, {{least, 0.6}, {ClassId{(static_cast<std::uint32_t>(least) + 5) % 1000}, 0.3}});
        const auto refit = infer_pooled(evidence, {.fixed = all_fixed(model.parameters())});
        const auto rescored = model.rescore(item, evidence.priors()[item], votes[item]);
        CAPTURE(id);
        CHECK(rescored[refit.posterior[item].top().label] > rescored.top().probability - 0.1);
        distance += farthest(rescored.to_dense(), refit.posterior[item].to_dense());
    }
    CHECK(distance / 60 < 0.01);  // In a refit the item also moves its neighbours, and they move it.
}

TEST_CASE("a model scores new items, annotators and classes without a refit") {
    const auto crowd = model_crowd(5, 600);
    const PooledModel<double> model = *infer_pooled(crowd.evidence).model;
    const Distribution<double> prior(5, {{ClassId{0}, 0.45}, {ClassId{1}, 0.45}});
    const auto after = [&](std::uint32_t annotator) {
        return model.score(prior, std::array{Vote{AnnotatorId{annotator}, ClassId{1}}})[ClassId{1}];
    };
    CHECK(after(0) > after(1000));  // The best annotator, a newcomer and the worst.
    CHECK(after(1000) > after(24));
    CHECK(after(24) > 0.5);
    CHECK(model.score(Distribution<double>(5, {{ClassId{0}, 0.99}}), {})[ClassId{0}] < 0.97);
    const std::array agreeing{Vote{AnnotatorId{0}, ClassId{6}}, Vote{AnnotatorId{1}, ClassId{6}}};
    CHECK(model.score(Distribution<double>(7), agreeing).top().label == ClassId{6});
    const Vote once{AnnotatorId{3}, ClassId{1}};
    CHECK_THROWS_WITH(model.score(prior, std::array{once, Vote{}, once}), says("annotator 3 has votes that weigh 2"));
    CHECK_THROWS_WITH(model.score(prior, agreeing), says("label is 6"));
    CHECK_THROWS_WITH(model.score(Distribution<double>(4), {}), says("number of classes is 4"));
    CHECK_THROWS_WITH(model.score(prior, std::array{Vote{AnnotatorId{0}, ClassId{0}, 2}}), says("weight is 2"));
}

TEST_CASE("a warm fit reaches the cold fit's labels") {
    auto crowd = model_crowd(60, 1500);
    const PooledModel<double> start = *infer_pooled(crowd.evidence).model;
    const AnnotatorId newcomer = crowd.evidence.add_annotator();
    for (std::uint32_t item = 0; item < 45; ++item) {
        crowd.evidence.add_vote(ItemId{item}, newcomer, crowd.truth[item]);
    }
    const auto cold = infer_pooled(crowd.evidence);
    const auto warm = infer_pooled(crowd.evidence, start, {});
    CHECK(warm.converged);
    CHECK((warm.posterior.to_dense() - cold.posterior.to_dense()).cwiseAbs().sum() / 2 / 1500 < 0.005);
}

TEST_CASE("a warm fit tunes again what the earlier fit had fixed out of its reach") {
    const SimulatedCrowd<> crowd({.sizes = {20, 1500, 25}, .classified = 1, .quiz_answers = 300, .overconfidence = 2.5},
                                 1);
    const PooledParameters cold = infer_pooled(crowd.evidence).model->parameters();
    for (FixedParameters fixed : {FixedParameters{.lure_odds = 0}, {.quiz_weight = 0}, {.annotator_strength = 0.01}}) {
        fixed.temperature = 1;
        const PooledModel<double> start = *infer_pooled(crowd.evidence, {.fixed = fixed}).model;
        const PooledParameters warm = infer_pooled(crowd.evidence, start, {}).model->parameters();
        CHECK_THAT(warm.temperature, near(cold.temperature, 0.2));
        CHECK(warm.lure_odds > cold.lure_odds / 2);
        CHECK(warm.quiz_weight > cold.quiz_weight / 2);
        CHECK(warm.annotator_strength >= 6);
    }
}

TEST_CASE("a saved model comes back exactly") {
    auto evidence = model_crowd(60, 100).evidence;
    const PooledModel<double> model = *infer_pooled(evidence).model;
    const PooledModel<double> restored(model.save());
    CHECK(restored.save() == model.save());
    const VoteTable votes(evidence);
    for (std::uint32_t id = 0; id < 100; ++id) {
        const ItemId item{id};
        CHECK(restored.rescore(item, evidence.priors()[item], votes[item]) ==
              model.rescore(item, evidence.priors()[item], votes[item]));
    }
    evidence.add_vote(ItemId{0}, AnnotatorId{0}, ClassId{0});
    CHECK(infer_pooled(evidence, restored, {}).posterior == infer_pooled(evidence, model, {}).posterior);
    CHECK(PooledModel<double>(PooledModel<double>().save()).parameters() == PooledParameters{});
}

TEST_CASE("damaged model data is refused or harmless") {
    const auto evidence = model_crowd(25, 12).evidence;
    const ModelData whole = infer_pooled(evidence).model->save();
    const auto changed = [&](const auto& change) {
        ModelData data = whole;
        change(data);
        return PooledModel<double>(data);
    };
    CHECK_THROWS_WITH(changed([](ModelData& data) { data = {}; }), says("it is empty"));
    CHECK_THROWS_WITH(changed([](ModelData& data) { data.integers[0] = 6; }), says("version is 6"));
    CHECK_THROWS_WITH(changed([](ModelData& data) { data.reals.pop_back(); }), says("damaged"));
    CHECK_THROWS_WITH(changed([](ModelData& data) { data.integers.push_back(0); }), says("past its end"));
    CHECK_THROWS_WITH(changed([](ModelData& data) { data.reals[2] = std::nan(""); }), says("not finite"));
    const VoteTable votes(evidence);
    std::size_t refused = 0;
    for (std::size_t position = 1; position < whole.integers.size(); position += 3) {
        try {
            const auto model =
                changed([&](ModelData& data) { data.integers[position] += position % 2 == 0 ? 1 : 1U << 30U; });
            CHECK_THAT(model.rescore(ItemId{0}, evidence.priors()[ItemId{0}], votes[ItemId{0}]).to_dense().sum(),
                       near(1, 1e-6));
        } catch (const InvalidArgument&) {
            ++refused;
        }
    }
    CHECK(refused > whole.integers.size() / 8);
}
