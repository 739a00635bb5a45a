#include <cmath>
#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/evaluation/confidence.hpp>

#include "evaluation/problems.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

TEMPLATE_TEST_CASE("The precision-recall curve agrees with counting at each threshold", "[confidence]", float, double) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const auto [table, truth] = testing::coarse_problem<TestType>(seed);
        const auto labelled = static_cast<double>(truth.size());
        const auto curve = precision_recall_curve(table, truth);
        double last_threshold = 2;
        for (const auto& point : curve) {
            double accepted = 0;
            double right = 0;
            for (const auto& known : truth) {
                const auto top = table[known.item].top();
                accepted += top.probability >= point.threshold ? 1 : 0;
                right += top.probability >= point.threshold && top.label == known.label ? 1 : 0;
            }
            REQUIRE(point.threshold < last_threshold);
            REQUIRE_THAT(point.precision, near(right / accepted));
            REQUIRE_THAT(point.coverage, near(accepted / labelled));
            REQUIRE_THAT(point.recall * accuracy(table, truth) * labelled, near(right));
            last_threshold = point.threshold;
        }
        REQUIRE(curve.back().coverage == 1);
    }
}

TEST_CASE("Precision is read at the first threshold that reaches the recall", "[confidence]") {
    const auto [table, truth] = testing::worked_problem<double>();
    const auto curve = precision_recall_curve(table, truth);
    CHECK_THAT(precision_at_recall(curve, 0.3), near(1));
    CHECK_THAT(precision_at_recall(curve, 0.5), near(2.0 / 3));
    CHECK_THAT(precision_at_recall(curve, 1), near(0.75));
    CHECK_THROWS_WITH(precision_at_recall(curve, 90), says("recall is 90"));

    const auto all_wrong = precision_recall_curve(table, std::vector<TrueLabel>{{ItemId{0}, ClassId{2}}});
    CHECK(all_wrong.at(0).recall == 0);
    CHECK(std::isnan(precision_at_recall(all_wrong, 0.5)));
    CHECK(precision_recall_curve(table, {}).empty());
}

TEMPLATE_TEST_CASE("A reliability table worked by hand", "[confidence]", float, double) {
    const auto [table, truth] = testing::worked_problem<TestType>();
    const auto bins = reliability_table(table, truth);
    REQUIRE(bins.size() == 10);
    CHECK(bins[9].items == 3);
    CHECK_THAT(bins[9].confidence, near(2.75 / 3, 1e-6));
    CHECK_THAT(bins[9].accuracy, near(2.0 / 3));
    CHECK(bins[8].items == 0);
    CHECK(std::isnan(bins[8].accuracy));
    CHECK_THAT(calibration_error(table, truth), near((0.75 + 0.35 + 0.55) / 5, 1e-6));
    CHECK_THAT(calibration_error(table, truth, {.edges = {0, 0.8, 1}}), near((0.75 + 0.2) / 5, 1e-6));
    CHECK(std::isnan(calibration_error(table, {})));
}

TEST_CASE("Calibration error is the amount of overconfidence", "[confidence]") {
    const double excess = GENERATE(0.0, 0.2);
    Random random(1);
    DistributionTable<double> table(20'000, 2);
    std::vector<ClassId> labels;
    for (std::uint32_t item = 0; item < table.items(); ++item) {
        const double claimed = item % 100 == 0 ? 1 : 0.5 + portable::uniform(random) / 2;
        table.set(ItemId{item}, Distribution<double>(2, {{ClassId{0}, claimed}}));
        labels.push_back(ClassId{portable::uniform(random) < claimed - excess ? 0U : 1U});
    }
    CHECK_THAT(calibration_error(table, true_labels(labels)), near(excess, 0.015));
    CHECK(reliability_table(table, true_labels(labels), {.bins = 1}).at(0).items == table.items());
}

TEST_CASE("Bad bins are named", "[confidence]") {
    const DistributionTable<double> table;
    CHECK_THROWS_WITH(reliability_table(table, {}, {.bins = 0}), says("bins is 0"));
    CHECK_THROWS_WITH(reliability_table(table, {}, {.edges = {0.5, 1}}), says("must run from 0 to 1"));
    CHECK_THROWS_WITH(reliability_table(table, {}, {.edges = {0, 0.5, 0.5, 1}}), says("edge 2 is 0.5"));
    CHECK_THROWS_WITH(reliability_table(table, {}, {.edges = {0, NAN, 1}}), says("edge 1 is nan"));
}
