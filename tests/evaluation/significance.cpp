#include <bit>
#include <cmath>
#include <crowdsage/core/random.hpp>
#include <crowdsage/evaluation/significance.hpp>
#include <vector>

#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;
using Scores = std::vector<double>;

TEST_CASE("The paired t-test agrees with SciPy's ttest_rel", "[significance]") {
    const Scores first{0.86, 0.88, 0.85, 0.87, 0.9, 0.84};
    const Scores second{0.85, 0.86, 0.855, 0.85, 0.87, 0.835};
    const PairedTest test = paired_t_test(first, second);
    CHECK_THAT(test.p_value, near(0.04770940887));
    CHECK_THAT(test.mean_difference, near(0.08 / 6));
    CHECK(test.wins == 5);
    CHECK(test.losses == 1);
    CHECK_THAT(paired_t_test(second, first).p_value, near(test.p_value));
}

TEST_CASE("Equal methods are called different one time in twenty", "[significance]") {
    Random random(5);
    double alarms = 0;
    for (int trial = 0; trial < 4000; ++trial) {
        Scores first(12);
        Scores second(12);
        for (std::size_t i = 0; i < first.size(); ++i) {
            const double difficulty = 10 * portable::uniform(random);
            first[i] = difficulty + portable::uniform(random);
            second[i] = difficulty + portable::uniform(random);
        }
        alarms += paired_t_test(first, second).p_value < 0.05 ? 1 : 0;
    }
    CHECK_THAT(alarms / 4000, near(0.05, 0.012));
}

TEST_CASE("The sign test agrees with enumerating every outcome", "[significance]") {
    constexpr int tosses = 11;
    for (int wins = 0; wins <= tosses; ++wins) {
        Scores first(tosses + 4, 0.5);  // The last four pairs tie, and say nothing.
        std::fill_n(first.begin(), tosses, 0);
        std::fill_n(first.begin(), wins, 1);
        double as_extreme = 0;
        for (unsigned outcome = 0; outcome < 1U << tosses; ++outcome) {
            as_extreme += std::abs(2 * std::popcount(outcome) - tosses) >= std::abs(2 * wins - tosses) ? 1 : 0;
        }
        CHECK_THAT(sign_test(first, Scores(first.size(), 0.5)).p_value, near(as_extreme / (1U << tosses)));
    }
}

TEST_CASE("Degenerate pairs give a p-value and bad ones an error", "[significance]") {
    for (const auto test : {paired_t_test, sign_test}) {
        CHECK(test({}, {}).p_value == 1);
        CHECK(std::isnan(test({}, {}).mean_difference));
        CHECK(test(Scores{1}, Scores{0}).p_value == 1);
        CHECK(test(Scores{1, 2}, Scores{1, 2}).p_value == 1);
        CHECK(test(Scores(30, 1), Scores(30, 0)).p_value < 1e-8);
        CHECK_THROWS_WITH(test(Scores{1}, Scores{1, 2}), says("1 first scores and 2 second scores"));
        CHECK_THROWS_WITH(test(Scores{1, NAN}, Scores{1, 2}), says("pair 1 has the scores nan and 2"));
    }
}
