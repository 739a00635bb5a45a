#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>
#include <crowdsage/training/inclusion.hpp>
#include <crowdsage/training/wallenius.hpp>
#include <map>
#include <random>
#include <set>
#include <vector>

#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

namespace {

/// The chance of each set of `size` classes, as a bit mask, from every order of draws.
std::map<unsigned, double> enumerate_draws(const Eigen::VectorXd& weights, std::size_t size) {
    std::map<unsigned, double> sets{{0, 1}};
    for (std::size_t drawn = 0; drawn < size; ++drawn) {
        std::map<unsigned, double> next;
        for (const auto& [set, chance] : sets) {
            Eigen::VectorXd unused(weights.size());
            for (int i = 0; i < weights.size(); ++i) {
                unused[i] = (set >> i & 1U) == 0 ? 1 : 0;
            }
            const Eigen::VectorXd left = weights.dot(unused) > 0 ? weights.cwiseProduct(unused) : unused;
            for (int i = 0; i < weights.size(); ++i) {
                if (left[i] > 0) {
                    next[set | 1U << i] += chance * left[i] / left.sum();
                }
            }
        }
        sets = next;
    }
    return sets;
}

template <class Draw>
double chi_square_p_value(const std::map<unsigned, double>& law, const Draw& draw) {
    constexpr int draws = 30'000;
    std::map<unsigned, double> counts;
    for (int i = 0; i < draws; ++i) {
        unsigned set = 0;
        for (const ClassId label : draw()) {
            set |= 1U << index(label);
        }
        ++counts[set];
    }
    CHECK(std::ranges::all_of(counts, [&](const auto& count) { return law.contains(count.first); }));
    double statistic = 0;
    for (const auto& [set, chance] : law) {
        statistic += std::pow(counts[set] - draws * chance, 2) / (draws * chance);
    }
    return cdf(complement(boost::math::chi_squared(static_cast<double>(law.size() - 1)), statistic));
}

template <class Scalar = double>
Distribution<Scalar> first_classes(std::size_t classes, const std::vector<double>& weights) {
    std::vector<ClassProbability<Scalar>> listed;
    listed.reserve(weights.size());
    for (const double weight : weights) {
        listed.push_back({static_cast<ClassId>(listed.size()), static_cast<Scalar>(weight)});
    }
    return Distribution<Scalar>(classes, listed);
}

}  // namespace

TEMPLATE_TEST_CASE("The sampler passes a chi-square test against enumeration", "", float, double) {
    const auto distribution = GENERATE(first_classes<TestType>(5, {0.5, 0.25, 0.15, 0.07, 0.03}),
                                       first_classes<TestType>(7, {0.4, 0, 0.3}),  // A remaining mass.
                                       first_classes<TestType>(6, {0, 1}),         // Too few to fill the quiz.
                                       first_classes<TestType>(6, {}));
    const auto law = enumerate_draws(distribution.to_dense().template cast<double>(), 3);
    Random random(11);
    CHECK(chi_square_p_value(law, [&] { return sample_classes(distribution, 3, random); }) > 0.001);
}

TEST_CASE("Classes without examples are left out, and the others keep their odds") {
    Examples examples(7);
    for (const std::uint32_t label : {6U, 0U, 2U, 3U, 5U}) {
        examples.add(ClassId{label}, ExampleId{label});
    }
    const auto distribution = first_classes(7, {0.3, 0.4, 0.1});
    Eigen::VectorXd weights = distribution.to_dense();
    weights[1] = weights[4] = 0;
    std::mt19937 generator(5);
    CHECK(chi_square_p_value(enumerate_draws(weights, 3),
                             [&] { return sample_classes(distribution, 3, examples, generator); }) > 0.001);
    CHECK_THROWS_WITH(sample_classes(distribution, 6, examples, generator), says("number of classes with examples"));
}

TEST_CASE("A quiz can hold every class, and costs nothing per unlisted class") {
    Random random(1);
    const auto all = sample_classes(first_classes(50, {1 - 1e-15, 1e-300}), 50, random);
    CHECK(std::set(all.begin(), all.end()).size() == 50);
    CHECK(sample_classes(first_classes(max_count, {0.5}), 8, random).size() == 8);
    CHECK_THROWS_WITH(sample_classes(first_classes(5, {}), 6, random), says("quiz size is 6; it must be from 1 to 5"));
    CHECK_THROWS_WITH(inclusion_probabilities(first_classes(5, {}), 0), says("quiz size is 0"));
}

TEMPLATE_TEST_CASE("Inclusion probabilities match values computed with SciPy", "", float, double) {
    const auto inclusion = inclusion_probabilities(first_classes<TestType>(5, {0.5, 0.25, 0.15, 0.07, 0.03}), 3);
    const std::vector expected{0.953409, 0.839431, 0.681715, 0.362488, 0.162957};
    for (std::uint32_t label = 0; label < 5; ++label) {
        CHECK_THAT(inclusion[ClassId{label}], near(expected[label], 1e-6));
    }
}

TEST_CASE("Inclusion probabilities match enumeration") {
    const auto distribution =
        GENERATE(first_classes(8, {0.4, 0, 0.3}), first_classes(8, {0, 1}), first_classes(8, {}),
                 first_classes(4, {1, 1e-20, 3e-20, 1e-200}), first_classes(6, {0.9, 0.05, 0.02, 0.01, 0.01}));
    const std::size_t size = GENERATE(1, 2, 3, 4);
    const auto inclusion = inclusion_probabilities(distribution, size);
    const auto law = enumerate_draws(distribution.to_dense(), size);
    for (std::uint32_t label = 0; label < distribution.classes(); ++label) {
        double expected = 0;
        for (const auto& [set, chance] : law) {
            expected += (set >> label & 1U) * chance;
        }
        CHECK_THAT(inclusion[ClassId{label}], near(expected, 1e-10));
    }
}

TEST_CASE("Inclusion probabilities sum to the size among many classes") {
    const std::size_t size = GENERATE(8, 100);
    const auto inclusion = inclusion_probabilities(first_classes(100'000, {0.6, 0.3, 0.001}), size);
    const double listed = inclusion[ClassId{0}] + inclusion[ClassId{1}] + inclusion[ClassId{2}];
    CHECK_THAT(listed + 99'997 * inclusion.unlisted_each, near(static_cast<double>(size), 1e-8));
}

TEST_CASE("The number of quizzes needed is the least that reaches the chance") {
    CHECK_THAT(appearance_probability(0.2, 3), near(1 - 0.512));
    CHECK(appearance_probability(1, 0) == 0);
    CHECK(appearance_probability(1, 2) == 1);
    CHECK(quizzes_needed(0.5, 0.875) == 3);
    CHECK(quizzes_needed(0, 0) == 0);
    CHECK(quizzes_needed(1, 1) == 1);
    for (const double inclusion : {1e-9, 0.003, 0.162957, 0.95}) {
        const auto quizzes = quizzes_needed(inclusion, 0.99);
        CHECK(appearance_probability(inclusion, quizzes) >= 0.99);
        CHECK(appearance_probability(inclusion, quizzes - 1) < 0.99);
    }
    CHECK_THROWS_WITH(quizzes_needed(0, 0.5), says("no number of quizzes"));
    CHECK_THROWS_WITH(quizzes_needed(0.5, 1), says("no number of quizzes"));
    CHECK_THROWS_WITH(appearance_probability(-0.1, 1), says("inclusion is -0.1"));
}
