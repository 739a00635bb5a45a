#include <crowdsage/core/math.hpp>
#include <crowdsage/core/random.hpp>
#include <map>
#include <numbers>
#include <random>

#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

static_assert(RandomBits<Random> && RandomBits<std::mt19937> && RandomBits<std::mt19937_64>);
static_assert(!RandomBits<std::minstd_rand>, "its range is not a whole number of bits");

namespace {

/// Pearson's statistic against equal chances for `outcomes` values.
template <class Draw>
double chi_square(std::size_t outcomes, const Draw& draw) {
    constexpr double each = 500;
    std::map<decltype(draw()), double> counts;
    for (std::size_t i = 0; i < outcomes * static_cast<std::size_t>(each); ++i) {
        ++counts[draw()];
    }
    REQUIRE(counts.size() == outcomes);
    double statistic = 0;
    for (const auto& outcome : counts) {
        statistic += (outcome.second - each) * (outcome.second - each) / each;
    }
    return statistic;
}

}  // namespace

TEST_CASE("The generator gives the sequence of xoshiro256++", "[random]") {
    Random random(Random::State{1, 2, 3, 4});
    CHECK(random() == 41943041);
    CHECK(random() == 58720359);
    CHECK(random() == 3588806011781223);
    CHECK(Random(0).state()[0] == 0xe220a8397b1dcdaf);  // SplitMix64's first output.
}

TEST_CASE("A saved state continues the sequence", "[random]") {
    Random random(7);
    random();
    Random resumed(random.state());
    CHECK(resumed() == random());
    CHECK(resumed == random);
    CHECK(Random(7) != Random(8));
    CHECK_THROWS_WITH(Random(Random::State{}), says("all zeros"));
}

TEMPLATE_TEST_CASE("Draws follow their laws with any generator", "[random]", Random, std::mt19937, std::mt19937_64) {
    constexpr double rare = 49.7;  // Exceeded one time in 1,000 with 23 degrees of freedom.
    TestType random(11);
    CHECK(chi_square(24, [&] { return portable::uniform_index(random, 24); }) < rare);
    CHECK(chi_square(24, [&] { return static_cast<int>(24 * portable::uniform(random)); }) < rare);
    CHECK(chi_square(24, [&] { return static_cast<int>(24 * std::exp(-detail::exponential(random))); }) < rare);
    const auto shuffled = [&] {
        std::array order{0, 1, 2, 3};
        portable::shuffle(order, random);
        return order;
    };
    CHECK(chi_square(24, shuffled) < rare);
    CHECK(portable::uniform_index(random, 1) == 0);
    CHECK_THROWS_WITH(portable::uniform_index(random, 0), testing::says("count is 0"));
}

TEST_CASE("The special functions have their known values", "[math]") {
    CHECK_THAT(detail::digamma(1), near(-std::numbers::egamma));
    CHECK_THAT(detail::trigamma(1), near(std::numbers::pi * std::numbers::pi / 6));
    CHECK_THAT(detail::log_gamma(5), near(std::log(24.0)));
}
