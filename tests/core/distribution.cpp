#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution.hpp>
#include <memory>

#include "core/draws.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

TEMPLATE_TEST_CASE("A distribution reads like its dense form", "[distribution]", float, double) {
    Random random(1);
    for (int trial = 0; trial < 500; ++trial) {
        const std::size_t classes = 2 + portable::uniform_index(random, 7);
        const auto listed = testing::some_entries<TestType>(random, classes);
        const auto dense = testing::spelled_out(listed, classes);
        const Distribution<TestType> distribution(classes, listed);
        REQUIRE(testing::spelled_out(distribution) == dense);

        std::vector<ClassProbability<TestType>> ranked;
        for (std::uint32_t label = 0; label < classes; ++label) {
            REQUIRE(distribution[ClassId{label}] == dense[label]);
            ranked.push_back({ClassId{label}, dense[label]});
        }
        std::sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) {
            return std::pair(-a.probability, a.label) < std::pair(-b.probability, b.label);
        });
        REQUIRE(distribution.top() == ranked[0]);
        REQUIRE(distribution.runner_up() == ranked[1]);

        std::erase_if(ranked, [&](const auto& entry) { return std::count(listed.begin(), listed.end(), entry) == 0; });
        ranked.resize(std::min<std::size_t>(ranked.size(), 3));
        REQUIRE(distribution.leading(3) == ranked);
    }
}

TEMPLATE_TEST_CASE("Full and rounded lists are scaled to sum to 1", "[distribution]", float, double) {
    const Distribution<TestType> full(2, {{ClassId{1}, 0.375F}, {ClassId{0}, 0.125F}});
    CHECK(testing::spelled_out(full) == std::vector<TestType>{0.25, 0.75});
    const Distribution<TestType> rounded(5, {{ClassId{0}, 0.5004F}, {ClassId{3}, 0.5004F}});
    CHECK(rounded.rest() == 0);
    CHECK_THAT(rounded[ClassId{3}], near(0.5, 1e-6));
}

TEST_CASE("Distributions over no class, one class and four billion", "[distribution]") {
    CHECK(Distribution<double>().top().label == no_class);
    CHECK(Distribution<double>(0).top().label == no_class);
    CHECK(Distribution<double>(1).top() == ClassProbability<double>{ClassId{0}, 1});
    CHECK(Distribution<double>(1).runner_up().label == no_class);
    const Distribution<double> vast(max_count, {{ClassId{0}, 0}, {ClassId{2}, 0.5}});
    CHECK(vast.runner_up().label == ClassId{1});
}

TEST_CASE("Bad probabilities are named", "[distribution]") {
    using D = Distribution<double>;
    CHECK_THROWS_WITH(D(3, {{ClassId{1}, NAN}}), says("class 1 is nan"));
    CHECK_THROWS_WITH(D(3, {{ClassId{1}, INFINITY}}), says("class 1 is inf"));
    CHECK_THROWS_WITH(D(3, {{ClassId{1}, -0.25}}), says("class 1 is -0.25"));
    CHECK_THROWS_WITH(D(3, {{ClassId{3}, 0.5}}), says("class is 3; it must be below 3"));
    CHECK_THROWS_WITH(D(3, {{ClassId{1}, 0.25}, {ClassId{1}, 0.25}}), says("class 1 is listed twice"));
    CHECK_THROWS_WITH(D(3, {{ClassId{0}, 0.75}, {ClassId{1}, 0.75}}), says("sum to 1.5"));
    CHECK_THROWS_WITH(D(1, {{ClassId{0}, 0}}), says("have probability 0"));
    CHECK_THROWS_WITH(D(max_count + 1), says("the number of classes"));
    CHECK_THROWS_AS(D(3)[no_class], InvalidArgument);
}

TEST_CASE("Copies and moves of a distribution outlive the original", "[distribution]") {
    const Distribution<double> expected(4, {{ClassId{2}, 0.5}});
    auto original = std::make_unique<Distribution<double>>(expected);
    const Distribution<double> from_view{DistributionView<double>(*original)};
    Distribution<double> assigned(9);
    assigned = *original;
    Distribution<double> moved(std::move(*original));
    original.reset();
    CHECK(from_view == expected);
    CHECK(assigned == expected);
    Distribution<double> move_assigned;
    move_assigned = std::move(moved);
    CHECK(move_assigned == expected);
    CHECK(move_assigned != Distribution<double>(5, {{ClassId{2}, 0.5}}));
}

TEST_CASE("a view cannot be kept of a temporary distribution") {
    using View = crowdsage::DistributionView<double>;
    using Owner = crowdsage::Distribution<double>;
    STATIC_REQUIRE(std::is_convertible_v<const Owner&, View>);
    STATIC_REQUIRE(std::is_convertible_v<Owner, const View&>);
    STATIC_REQUIRE_FALSE(std::is_convertible_v<Owner, View>);
    STATIC_REQUIRE_FALSE(std::is_assignable_v<View&, Owner>);
}
