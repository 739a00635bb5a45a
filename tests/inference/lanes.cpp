// The arithmetic that makes inference fast and repeatable, against plain versions.

#include <crowdsage/inference/detail/lanes.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <crowdsage/inference/pooled.hpp>

#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("powers in lanes of float are good to a few millionths, with any instructions") {
    Random random(1);
    double worst = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        std::array<float, detail::lane_count> values{};
        std::ranges::generate(values, [&] { return static_cast<float>(std::exp(60 * detail::uniform(random) - 30)); });
        const auto power = static_cast<float>(1.5 * detail::uniform(random));
        const auto plain = detail::Lanes<float>::load(values.data()).pow(power);
        detail::Lanes<float> widest;
        detail::with_widest_lanes<float>([&] { widest = detail::Lanes<float>::load(values.data()).pow(power); });
        for (std::size_t lane = 0; lane < values.size(); ++lane) {
            REQUIRE(widest[lane] == plain[lane]);
            worst = std::max(worst, std::abs(plain[lane] / std::pow(double{values[lane]}, double{power}) - 1));
        }
    }
    CHECK(worst < 5e-6);
    CHECK(detail::Lanes<float>(1).pow(0.6F)[0] == 1);
    CHECK(detail::Lanes<float>(0).pow(1.2F)[0] < 1e-36);
    CHECK(std::isfinite(detail::Lanes<float>(1e30F).pow(3)[0]));
}

TEST_CASE("exact sums are the same in any order and grouping") {
    Random random(2);
    std::vector<double> terms(1000);
    std::ranges::generate(
        terms, [&] { return (detail::uniform(random) - 0.5) * std::exp(30 * detail::uniform(random) - 15); });
    detail::Exact<> forward;
    std::ranges::for_each(terms, [&](double term) { forward += term; });
    CHECK_THAT(forward.value(), near(static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L)), 1e-8));
    portable::shuffle(terms, random);
    std::array<detail::Exact<>, 2> halves;
    std::ranges::for_each(terms, [&](double term) { halves[term > 1 ? 1 : 0] += term; });
    halves[0] += halves[1];
    CHECK(halves[0].value() == forward.value());
}

TEST_CASE("exact sums take terms that no whole number holds") {
    const double large = GENERATE(0x1p40, -3e38, std::numeric_limits<double>::infinity());
    detail::Exact<> part;
    part += large;
    detail::Exact<> sum;
    sum += 0.5;
    sum += part;
    CHECK(sum.value() == large + 0.5);
    sum += std::numeric_limits<double>::quiet_NaN();
    CHECK(std::isnan(sum.value()));
}

TEST_CASE("float gives what double does, however the candidates fill the lanes and however many the votes are") {
    const std::size_t classes = GENERATE(5U, 7U, 8U, 9U, 16U, 1000U);
    const std::size_t votes = GENERATE(1U, 4U, 5U);
    CAPTURE(classes, votes);
    const auto fit = [&]<class Scalar>(Scalar /*type*/) {
        auto evidence = SimulatedCrowd<Scalar>(
                            {.sizes = {5, 60, 8}, .votes_per_item = votes, .classified = 1, .quiz_answers = 20}, 3)
                            .evidence;
        evidence.grow({classes, evidence.items(), evidence.annotators()});
        // Votes that are all for different classes, which the classifier rules out, are too improbable for a float.
        const ItemId odd = evidence.add_item();
        evidence.set_prior(odd, {{ClassId{0}, 1}});
        for (std::uint32_t vote = 0; vote < 4; ++vote) {
            evidence.add_vote(odd, AnnotatorId{vote}, static_cast<ClassId>(classes - 1 - vote));
        }
        return infer_pooled(evidence, {.fixed = all_fixed({}), .max_iterations = 4, .tolerance = 0})
            .posterior.to_dense();
    };
    CHECK(farthest(fit(0.0F), fit(0.0)) < 2e-5);
}
