#include <cmath>
#include <crowdsage/evaluation/accuracy.hpp>
#include <numeric>

#include "evaluation/problems.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

TEMPLATE_TEST_CASE("The measures of a problem worked by hand", "[accuracy]", float, double) {
    const auto [table, truth] = testing::worked_problem<TestType>();
    CHECK(correctness(table, truth) == std::vector<double>{1, 1, 0, 1, 0});
    CHECK_THAT(accuracy(table, truth), near(0.6));
    CHECK_THAT(macro_recall(table, truth), near((2.0 / 3 + 0.5) / 2));
    CHECK_THAT(mean_average_precision(table, truth), near((3 + 1.0 / 2 + 1.0 / 3) / 5));
}

TEMPLATE_TEST_CASE("Ranks agree with sorting every class", "[accuracy]", float, double) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        const auto [table, truth] = testing::coarse_problem<TestType>(seed);
        const auto right = correctness(table, truth);
        const auto precisions = average_precisions(table, truth);
        const auto shared_right = correctness(table, truth, {.share_ties = true});
        const auto shared_precisions = average_precisions(table, truth, {.share_ties = true});
        for (std::size_t i = 0; i < truth.size(); ++i) {
            const auto dense = table[truth[i].item].to_dense();
            const auto label = static_cast<Eigen::Index>(truth[i].label);
            std::vector<Eigen::Index> order(table.classes());
            std::iota(order.begin(), order.end(), 0);
            std::sort(order.begin(), order.end(),
                      [&](auto a, auto b) { return std::pair(-dense[a], a) < std::pair(-dense[b], b); });
            double tied = 0;
            double reciprocals = 0;
            for (std::size_t place = 0; place < order.size(); ++place) {
                const double reciprocal = 1 / static_cast<double>(place + 1);
                if (order[place] == label) {
                    REQUIRE_THAT(precisions[i], near(reciprocal));
                }
                if (dense[order[place]] == dense[label]) {
                    ++tied;
                    reciprocals += reciprocal;
                }
            }
            REQUIRE((right[i] == 1) == (table[truth[i].item].top().label == truth[i].label));
            REQUIRE_THAT(shared_precisions[i], near(reciprocals / tied));
            REQUIRE_THAT(shared_right[i], near(dense[order[0]] == dense[label] ? 1 / tied : 0));
        }
    }
}

TEST_CASE("The order of the true labels changes no digit", "[accuracy]") {
    const auto [table, truth] = testing::coarse_problem<double>(3);
    const std::vector reversed(truth.rbegin(), truth.rend());
    const RankingOptions shared{.share_ties = true};
    CHECK(accuracy(table, truth, shared) == accuracy(table, reversed, shared));
    CHECK(macro_recall(table, truth, shared) == macro_recall(table, reversed, shared));
    CHECK(mean_average_precision(table, truth) == mean_average_precision(table, reversed));
}

TEST_CASE("A tie among a billion unlisted classes is scored without visiting them", "[accuracy]") {
    const DistributionTable<double> table(1, 1'000'000'000);
    const std::vector<TrueLabel> truth{{ItemId{0}, ClassId{9}}};
    CHECK_THAT(mean_average_precision(table, truth), near(0.1));
    CHECK_THAT(mean_average_precision(table, truth, {.share_ties = true}) * 1e9, near(21.3004815, 1e-6));
}

TEST_CASE("Items without a true label are left out", "[accuracy]") {
    CHECK(true_labels(std::vector{no_class, ClassId{4}}) == std::vector<TrueLabel>{{ItemId{1}, ClassId{4}}});
    const DistributionTable<double> table;
    CHECK(correctness(table, {}).empty());
    CHECK(std::isnan(accuracy(table, {})));
    CHECK(std::isnan(macro_recall(table, {})));
    CHECK(std::isnan(mean_average_precision(table, {})));
}

TEST_CASE("Bad true labels are named", "[accuracy]") {
    const DistributionTable<double> table(2, 3);
    using Truth = std::vector<TrueLabel>;
    CHECK_THROWS_WITH(accuracy(table, Truth{{ItemId{2}, ClassId{0}}}), says("item is 2; it must be below 2"));
    CHECK_THROWS_WITH(macro_recall(table, Truth{{ItemId{0}, ClassId{3}}}), says("true label is 3"));
    CHECK_THROWS_WITH(mean_average_precision(table, Truth(2)), says("item 0 has two true labels"));
}
