#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/infer.hpp>

#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

// What all four methods promise.
namespace {

constexpr std::array all_methods{Method::majority, Method::vibcc, Method::vibcc2, Method::pooled};

template <class Scalar>
void check_normalised(const InferenceResult<Scalar>& result) {
    const Eigen::MatrixX<Scalar> dense = result.posterior.to_dense();
    CHECK(farthest(dense.rowwise().sum(), Eigen::VectorXd::Ones(dense.rows())) < 1e-4);
    CHECK(dense.minCoeff() >= 0);
    CHECK_THAT(result.class_proportions.sum(), near(1, 1e-4));
    CHECK_THAT(result.confusion.row(AnnotatorId{0}, ClassId{0}).to_dense().sum(), near(1, 1e-4));
    CHECK(std::isfinite(result.free_energy.value_or(0)));
}

}  // namespace

TEST_CASE("majority gives vote shares, and the classifier breaks ties") {
    Evidence<double> evidence({.classes = 4, .items = 3, .annotators = 2});
    evidence.add_vote(ItemId{0}, AnnotatorId{0}, ClassId{1});
    evidence.add_vote(ItemId{0}, AnnotatorId{1}, {ClassId{1}, ClassId{2}});
    evidence.add_vote(ItemId{1}, AnnotatorId{0}, ClassId{1});
    evidence.add_vote(ItemId{1}, AnnotatorId{1}, ClassId{2});
    evidence.set_prior(ItemId{1}, {{ClassId{0}, 0.9}, {ClassId{2}, 0.08}});
    evidence.set_prior(ItemId{2}, {{ClassId{3}, 0.7}});
    const Eigen::MatrixXd shares{{0, 0.75, 0.25, 0}, {0, 0.5, 0.5, 0}, {0.1, 0.1, 0.1, 0.7}};
    CHECK(farthest(infer_majority(evidence, {.classifier_weight = 0}).posterior.to_dense(), shares) < 1e-12);
    CHECK(infer_majority(evidence).posterior[ItemId{1}].top().label == ClassId{2});
}

TEST_CASE("empty evidence gives an empty result") {
    for (const Method method : all_methods) {
        for (const Sizes sizes : {Sizes{}, Sizes{3, 0, 2}, Sizes{0, 2, 0}, Sizes{30, 2, 0}}) {
            CAPTURE(method, sizes.classes, sizes.items);
            const auto result = infer(Evidence<double>(sizes), {.method = method});
            CHECK(result.posterior.items() == sizes.items);
            CHECK(result.converged);
            CHECK(result.class_proportions.allFinite());
        }
    }
}

TEST_CASE("items with 0, 1 and 2,000 votes, and a single class, give finite probabilities") {
    for (const Method method : all_methods) {
        for (const std::uint32_t classes : {1, 3, 100}) {
            CAPTURE(method, classes);
            Evidence<float> evidence({.classes = classes, .items = 5, .annotators = 2001});
            evidence.add_vote(ItemId{1}, AnnotatorId{2000}, ClassId{0});
            evidence.set_prior(ItemId{3}, {{ClassId{classes - 1}, 1}});
            evidence.set_prior(ItemId{4}, {{ClassId{0}, 1}});
            for (std::uint32_t annotator = 0; annotator < 2000; ++annotator) {
                for (const ItemId item : {ItemId{2}, ItemId{3}}) {
                    evidence.add_vote(item, AnnotatorId{annotator},
                                      ClassId{annotator % 7 < 5 ? 0 : annotator % classes});
                }
            }
            const auto result = infer(evidence, {.method = method});
            check_normalised(result);
            CHECK(result.posterior[ItemId{2}].top().label == ClassId{0});
        }
    }
}

TEST_CASE("seeded crowds of every kind give normalised results in float and double alike") {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        const CrowdRecipe recipe{.sizes = {seed % 2 == 0 ? 4U : 45U, 50, 12},
                                 .votes_per_item = seed * 3 / 2,
                                 .classified = static_cast<double>(seed % 3) / 2,
                                 .known = 0.1,
                                 .hesitant = 0.1,
                                 .quiz_answers = seed % 4 * 30,
                                 .overconfidence = 3};
        for (const Method method : all_methods) {
            CAPTURE(seed, method);
            const auto narrow = infer(SimulatedCrowd<float>(recipe, seed).evidence, {.method = method});
            const auto wide = infer(SimulatedCrowd<double>(recipe, seed).evidence, {.method = method});
            check_normalised(narrow);
            check_normalised(wide);
            CHECK(farthest(narrow.posterior.to_dense(), wide.posterior.to_dense()) < 2e-3);
        }
    }
}

TEST_CASE("every method keeps a known label against any votes, even for a class that nobody chose") {
    Evidence<double> evidence({.classes = 50, .items = 1, .annotators = 30});
    evidence.set_prior(ItemId{0}, {{ClassId{1}, 1}});
    evidence.set_known(ItemId{0}, ClassId{49});
    for (std::uint32_t annotator = 0; annotator < 30; ++annotator) {
        evidence.add_vote(ItemId{0}, AnnotatorId{annotator}, ClassId{1});
    }
    for (const Method method : all_methods) {
        const auto result = infer(evidence, {.method = method});
        CHECK(result.posterior[ItemId{0}][ClassId{49}] == 1);
        CHECK(decide(result.posterior[ItemId{0}], evidence.known(ItemId{0})).status == LabelStatus::known);
    }
}

TEST_CASE("agreeing votes win for a class that the classifier scored 0") {
    SimulatedCrowd<> crowd({.sizes = {50, 300, 12}, .classified = 1, .worst = 0.85}, 7);
    const ItemId item = crowd.evidence.add_item();
    const ClassId unheard_of = crowd.evidence.add_class();
    crowd.evidence.set_prior(item, {{ClassId{0}, 0.75}, {ClassId{1}, 0.25}});
    for (std::uint32_t annotator = 0; annotator < 4; ++annotator) {
        crowd.evidence.add_vote(item, AnnotatorId{annotator}, unheard_of);
    }
    CHECK(infer_pooled(crowd.evidence).posterior[item].top().label == unheard_of);
    for (std::uint32_t annotator = 4; annotator < 7; ++annotator) {  // VIBCC's prior makes a vote worth less here.
        crowd.evidence.add_vote(item, AnnotatorId{annotator}, unheard_of);
    }
    for (const Method method : all_methods) {
        CHECK(infer(crowd.evidence, {.method = method}).posterior[item].top().label == unheard_of);
    }
}

TEST_CASE("evidence that is even gives a tie") {
    Evidence<float> evidence({.classes = 30, .items = 1, .annotators = 2});
    evidence.add_vote(ItemId{0}, AnnotatorId{0}, ClassId{7});
    evidence.add_vote(ItemId{0}, AnnotatorId{1}, ClassId{3});
    for (const Method method : all_methods) {
        const auto decision = decide(infer(evidence, {.method = method}).posterior[ItemId{0}]);
        CHECK(decision.status == LabelStatus::tied);
        CHECK(decision.label == ClassId{3});
        CHECK(decision.runner_up.label == ClassId{7});
    }
}

TEST_CASE("unanimous voters win with pooled and majority, however rare their class") {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        SimulatedCrowd<> crowd({.sizes = {seed % 2 == 0 ? 2U : 25U, 200, 6}, .worst = 0.7}, seed);
        const ClassId rare = crowd.evidence.add_class();
        for (const ClassId label : {ClassId{0}, ClassId{1}, rare}) {
            crowd.evidence.add_vote(crowd.evidence.add_item(), AnnotatorId{5}, label);
        }
        const VoteTable votes(crowd.evidence);
        for (const Method method : {Method::majority, Method::pooled}) {
            const auto result = infer(crowd.evidence, {.method = method});
            for (std::uint32_t id = 0; id < votes.items(); ++id) {
                const auto own = votes[ItemId{id}];
                if (std::ranges::count(own, own[0].label, &Vote::label) == std::ssize(own)) {
                    const auto decision = decide(result.posterior[ItemId{id}]);
                    CHECK((decision.label == own[0].label && decision.status != LabelStatus::tied));
                }
            }
        }
    }
}

TEST_CASE("the order of votes and quiz answers changes nothing") {
    const auto evidence = SimulatedCrowd<>({.sizes = {40, 120, 9}, .classified = 0.5, .quiz_answers = 200}, 2).evidence;
    Evidence<double> reversed(evidence.sizes());
    reversed.set_priors(evidence.priors());
    const VoteTable votes(evidence);
    for (std::uint32_t item = 120; item-- > 0;) {
        std::for_each(votes[ItemId{item}].rbegin(), votes[ItemId{item}].rend(),
                      [&](const Vote& vote) { reversed.add_vote(ItemId{item}, vote.annotator, vote.label); });
    }
    for (std::size_t position = 200; position-- > 0;) {
        reversed.add_quiz_answer_view(evidence.quiz_answer(position));
    }
    for (const Method method : all_methods) {
        CHECK(infer(evidence, {.method = method}).posterior == infer(reversed, {.method = method}).posterior);
    }
}

TEST_CASE("any number of threads and any pool give identical results", "[threads]") {
    const auto evidence =
        SimulatedCrowd<float>(
            {.sizes = {60, 1800, 90}, .classified = 0.7, .known = 0.1, .hesitant = 0.05, .quiz_answers = 900}, 3)
            .evidence;
    const Executor backwards = [](std::size_t jobs, const auto& job) {
        while (jobs-- > 0) {
            job(jobs);
        }
    };
    for (const Method method : all_methods) {
        const auto alone = infer(evidence, {.method = method});
        for (const auto& result : {infer(evidence, {.method = method, .threads = 3}),
                                   infer(evidence, {.method = method, .threads = 5, .executor = backwards})}) {
            CHECK(result.posterior == alone.posterior);
            CHECK(result.class_proportions == alone.class_proportions);
            CHECK(result.free_energy == alone.free_energy);
            CHECK((!alone.model || result.model->save() == alone.model->save()));
        }
    }
}

TEST_CASE("the progress callback can stop a run") {
    const auto evidence = SimulatedCrowd<>({.sizes = {5, 100, 8}}, 4).evidence;
    for (const Method method : {Method::vibcc, Method::vibcc2, Method::pooled}) {
        std::size_t calls = 0;
        const auto result = infer(evidence, {.method = method, .progress = [&](const Progress& now) {
                                                 CHECK(now.iteration == ++calls);
                                                 return false;
                                             }});
        CHECK(calls == 1);
        CHECK_FALSE(result.converged);
        check_normalised(result);
    }
}

TEST_CASE("sizes that overflow an index are refused before their tables are made") {
    const Evidence<float> evidence({.classes = 5'000'000, .items = 1000});
    const CandidateOptions all{.all_up_to = max_count};
    CHECK_THROWS_WITH(infer_pooled(evidence, {.candidates = all}), says("is 5000000000"));
    CHECK_THROWS_WITH(infer_vibcc(evidence, {.candidates = all}), says("is 5000000000"));
}
