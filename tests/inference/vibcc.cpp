#include <crowdsage/inference/laplace.hpp>
#include <crowdsage/inference/majority.hpp>
#include <crowdsage/inference/vibcc.hpp>
#include <limits>

#include "inference/crowds.hpp"
#include "inference/dense_vibcc.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Small problems with every kind of evidence, and with votes alone.
SimulatedCrowd<> small_vibcc_crowd(std::uint64_t seed) {
    const double rich = seed % 3 == 0 ? 0 : 1;
    return {{.sizes = {.classes = 2 + seed % 4, .items = 20, .annotators = 4},
             .classified = 0.5 * rich,
             .known = 0.1 * rich,
             .hesitant = 0.2 * rich,
             .quiz_answers = seed % 3 == 2 ? 25U : 0U},
            seed};
}

void check_against_dense(const Evidence<double>& evidence, const InferenceResult<double>& sparse,
                         const DenseFit& dense) {
    REQUIRE(sparse.converged);
    CHECK(farthest(sparse.posterior.to_dense(), dense.posterior) < 1e-6);
    CHECK_THAT(*sparse.free_energy, near(dense.free_energy, 1e-6));
    CHECK(farthest(sparse.class_proportions.transpose(), dense.posterior.colwise().mean()) < 1e-6);
    for (std::uint32_t annotator = 0; annotator < evidence.annotators(); ++annotator) {
        const Dense& counts = dense.confusion[annotator];
        const Dense mean = counts * counts.colwise().sum().cwiseInverse().asDiagonal();
        CHECK(farthest(sparse.confusion.to_dense(AnnotatorId{annotator}), mean.transpose()) < 1e-6);
    }
}

}  // namespace

TEST_CASE("sparse VIBCC agrees with the dense equations") {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        const auto evidence = small_vibcc_crowd(seed).evidence;
        const auto sparse =
            infer_vibcc(evidence, {.prior_correct = 3, .prior_wrong = 0.8, .max_iterations = 5000, .tolerance = 1e-12});
        const auto dense = dense_vibcc(evidence, infer_majority(evidence).posterior.to_dense(), 3, 0.8, std::nullopt);
        check_against_dense(evidence, sparse, dense);
    }
}

TEST_CASE("sparse VIBCC2 agrees with the dense equations") {
    for (std::uint64_t seed = 0; seed < 9; ++seed) {
        CAPTURE(seed);
        const auto evidence = small_vibcc_crowd(seed).evidence;
        const auto sparse = infer_vibcc2(
            evidence,
            {.prior_correct = 3, .prior_wrong = 0.8, .gamma_strength = 2, .max_iterations = 5000, .tolerance = 1e-12});
        check_against_dense(evidence, sparse,
                            dense_vibcc(evidence, infer_majority(evidence).posterior.to_dense(), 3, 0.8, 2));
    }
}

TEST_CASE("the default candidates give the labels that all 200 classes give") {
    for (const double classified : {0.0, 1.0}) {
        const SimulatedCrowd<> crowd({.sizes = {200, 800, 30}, .classified = classified, .quiz_answers = 1500}, 1);
        for (const auto method : {infer_vibcc<double>, infer_vibcc2<double>}) {
            const auto cut = method(crowd.evidence, {}).posterior;
            const auto all = method(crowd.evidence, {.candidates = {.all_up_to = max_count}}).posterior;
            double same = 0;
            for (std::uint32_t item = 0; item < all.items(); ++item) {
                same += cut[ItemId{item}].top().label == all[ItemId{item}].top().label ? 1 : 0;
            }
            CAPTURE(classified);
            CHECK(same / 800 >= 0.995);
            CHECK(cut.listed() < all.listed() / 10);
        }
    }
}

TEST_CASE("VIBCC does not collapse when items have one vote or two") {
    const auto method = GENERATE(infer_vibcc<double>, infer_vibcc2<double>);
    const std::size_t classes = GENERATE(2, 5, 20, 100);
    const double shared = GENERATE(0.0, 0.02, 0.2, 1.0);
    const bool skewed = GENERATE(false, true);
    CAPTURE(classes, shared, skewed);
    constexpr std::uint32_t items = 2000;
    constexpr std::uint32_t annotators = 100;
    Random random(3);
    Evidence<double> evidence({classes, items, annotators});
    std::vector<ClassId> truth;
    for (std::uint32_t item = 0; item < items; ++item) {
        const double draw = portable::uniform(random);
        const auto count = static_cast<double>(classes);
        const auto label = static_cast<std::size_t>(skewed ? std::pow(count + 1, draw) - 1 : count * draw);
        truth.push_back(static_cast<ClassId>(label));
        const std::uint32_t voters = portable::uniform(random) < shared ? 2 : 1;
        for (std::uint32_t voter = 0; voter < voters; ++voter) {
            const bool right = portable::uniform(random) < 0.7;
            const std::size_t step = right ? 0 : 1 + portable::uniform_index(random, classes - 1);
            evidence.add_vote(ItemId{item}, AnnotatorId{(item + voter) % annotators},
                              static_cast<ClassId>((label + step) % classes));
        }
    }
    const auto posterior = method(evidence, {}).posterior;
    double right = 0;
    for (std::uint32_t item = 0; item < items; ++item) {
        right += posterior[ItemId{item}].top().label == truth[item] ? 1 : 0;
    }
    CHECK(right / items > 0.65);  // One vote alone is right 0.7 of the time.
}

TEST_CASE("VIBCC scores a lone vote by the other items, and learns nothing from it") {
    const auto method = GENERATE(infer_vibcc<double>, infer_vibcc2<double>);
    auto evidence = small_vibcc_crowd(1).evidence;
    const auto before = method(evidence, {});
    for (std::uint32_t count = 0; count < 50; ++count) {
        evidence.add_vote(evidence.add_item(), AnnotatorId{0}, ClassId{(count + 1) % 3});
    }
    const auto after = method(evidence, {});
    CHECK_THAT(*after.free_energy, near(*before.free_energy, 1e-9));
    CHECK(farthest(after.posterior.to_dense().topRows(20), before.posterior.to_dense()) < 1e-9);
    CHECK(farthest(after.confusion.to_dense(AnnotatorId{0}), before.confusion.to_dense(AnnotatorId{0})) < 1e-9);
    CHECK(after.posterior[ItemId{20}].top().label == ClassId{1});
    CHECK(after.posterior[ItemId{20}].top().probability < 0.99);
}

TEST_CASE("VIBCC never makes a class likelier for having a lower score") {
    const auto method = GENERATE(infer_vibcc<double>, infer_vibcc2<double>);
    const std::size_t classes = GENERATE(4, 1000);
    double last = 0;
    for (const double score : {0.0, 1e-12, 1e-6, 1e-3, 0.1}) {
        Evidence<double> evidence({.classes = classes, .items = 1, .annotators = 2});
        evidence.set_prior(ItemId{0}, {{ClassId{0}, 1 - score}, {ClassId{1}, score}});
        evidence.add_vote(ItemId{0}, AnnotatorId{0}, ClassId{1});
        evidence.add_vote(ItemId{0}, AnnotatorId{1}, ClassId{1});
        const auto result = method(evidence, {.tolerance = 1e-12});
        const auto posterior = result.posterior[ItemId{0}];
        CAPTURE(classes, score);
        CHECK(posterior[ClassId{1}] >= last);
        CHECK(posterior[ClassId{3}] > 0);  // Scored 0, and among 1,000 classes in the lump.
        last = posterior[ClassId{1}];
    }
}

TEST_CASE("VIBCC2 has not converged while a confusion row is still being solved") {
    Evidence<double> evidence({.classes = 2, .items = 2000, .annotators = 1});
    for (std::uint32_t item = 0; item < 2000; ++item) {
        evidence.set_known(ItemId{item}, ClassId{0});  // So no belief ever moves.
        evidence.add_vote(ItemId{item}, AnnotatorId{0}, ClassId{item % 2});
    }
    VibccOptions options{
        .prior_correct = 1000, .prior_wrong = 1, .gamma_strength = 1e-4, .max_iterations = 2, .tolerance = 1e-12};
    CHECK_FALSE(infer_vibcc2(evidence, options).converged);
    options.max_iterations = 5000;
    const auto result = infer_vibcc2(evidence, options);
    CHECK(result.converged);
    const auto step = laplace_step<double>(Column{{0.1, 1e-4}}, Column{{1e-4, 1e-4}}, Column{{1000, 1000}});
    REQUIRE(step.converged);
    CHECK_THAT(result.confusion.row(AnnotatorId{0}, ClassId{0})[ClassId{0}],
               near((step.mode[0] + 1000) / (step.mode.sum() + 2000), 1e-9));
}

TEST_CASE("VIBCC's free energy never falls") {
    const auto check_rises = [](const Evidence<double>& evidence) {
        double last = -std::numeric_limits<double>::infinity();
        for (std::size_t iterations = 1; iterations <= 12; ++iterations) {
            const double energy = *infer_vibcc(evidence, {.max_iterations = iterations, .tolerance = 0}).free_energy;
            CHECK(energy >= last - 1e-8);
            last = energy;
        }
    };
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        check_rises(small_vibcc_crowd(seed).evidence);
        check_rises(SimulatedCrowd<>({.sizes = {40, 60, 6}, .classified = 0.5, .known = 0.1, .quiz_answers = 40}, seed)
                        .evidence);
    }
}

TEST_CASE("without quiz answers VIBCC2 becomes VIBCC as the Gamma variance goes to 0") {
    const auto evidence = small_vibcc_crowd(1).evidence;
    const Dense plain = infer_vibcc(evidence, {.tolerance = 1e-11}).posterior.to_dense();
    const auto distance = [&](double strength) {
        return farthest(infer_vibcc2(evidence, {.gamma_strength = strength, .tolerance = 1e-11}).posterior.to_dense(),
                        plain);
    };
    CHECK(distance(1) > 1e-3);
    CHECK(distance(1e3) < distance(1) / 100);
    CHECK(distance(1e9) < 1e-7);
}

TEST_CASE("VIBCC2 tells a class that was rejected from one that was never offered") {
    Evidence<double> evidence({.classes = 3, .items = 0, .annotators = 1});
    for (int count = 0; count < 5; ++count) {
        evidence.add_quiz_answer({AnnotatorId{0}, ClassId{0}, {ClassId{0}}, {ClassId{0}, ClassId{1}}});
    }
    const auto partial = infer_vibcc2(evidence).confusion.row(AnnotatorId{0}, ClassId{0});
    CHECK_THAT(partial[ClassId{2}] / partial[ClassId{1}], near(6));
    const auto plain = infer_vibcc(evidence).confusion.row(AnnotatorId{0}, ClassId{0});
    CHECK_THAT(plain[ClassId{2}], near(plain[ClassId{1}]));
}

TEST_CASE("the Laplace step gives SciPy's mode and standard deviations") {
    const Column alpha{{9, 1.5, 0.5, 0.1, 0.1}};
    const auto step = laplace_step<double>(alpha, Column{{2, 8, 10, 1, 1}}, Column{{3.2, 0.4, 0, 1.1, 0}});
    CHECK(step.converged);
    CHECK(farthest(step.mode, Column{{4.351832, 0.255001, 0.046856, 0.690136, 0.059848}}) < 1e-6);
    CHECK(farthest(step.standard_deviation(), Column{{1.394084, 0.159460, 0.038224, 0.594938, 0.056952}}) < 1e-6);
    CHECK(farthest(step.covariance(), Dense(-laplace_hessian(step.mode, alpha).inverse())) < 1e-10);
}

TEST_CASE("the Laplace step refuses what is not a row") {
    const Column ones = Column::Ones(2);
    CHECK_THROWS_WITH(laplace_step<double>(ones, Column::Ones(3), ones), says("2, 3 and 2 cells"));
    CHECK_THROWS_WITH(laplace_step<double>(-ones, ones, ones), says("alpha is -1"));
    CHECK_THROWS_WITH(laplace_step<double>(ones, ones, ones * std::nan("")), says("count is"));
    CHECK(laplace_step<double>({}, {}, {}).mode.size() == 0);
}

TEST_CASE("the paired digammas agree with Boost's") {
    for (const double x : {1e-9, 1e-3, 0.3, 1.0, 7.99, 8.0, 250.0, 1e7}) {
        for (const double step : {0.0, 1e-4, 0.5, 30.0, 1e6}) {
            CAPTURE(x, step);
            const auto both = detail::digammas(x, step);
            const double margin = 1e-10 * (1 + std::abs(psi(x)));
            CHECK_THAT(both.value, near(psi(x + step), margin));
            CHECK_THAT(both.rise, near(psi(x + step) - psi(x), margin));
        }
    }
}

TEST_CASE("VIBCC refuses options out of range") {
    const auto evidence = small_vibcc_crowd(0).evidence;
    CHECK_THROWS_WITH(infer_vibcc(evidence, {.prior_correct = 0}), says("prior_correct is 0"));
    CHECK_THROWS_WITH(infer_vibcc(evidence, {.prior_wrong = std::nan("")}), says("prior_wrong is"));
    CHECK_THROWS_WITH(infer_vibcc2(evidence, {.gamma_strength = -1}), says("gamma_strength is -1"));
    CHECK_THROWS_WITH(infer_vibcc(evidence, {.max_iterations = 0}), says("max_iterations is 0"));
    CHECK_THROWS_WITH(infer_vibcc(evidence, {.threads = 0}), says("threads is 0"));
}
