#include <algorithm>
#include <crowdsage/assignment/assign.hpp>
#include <limits>
#include <tuple>
#include <vector>

#include "assignment/problems.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using testing::Ledger;
using testing::near;
using testing::RandomBatch;
using testing::says;

namespace {

constexpr Sizes batch_sizes{.classes = 9, .items = 40, .annotators = 15};
const std::vector all_methods{AssignmentMethod::greedy, AssignmentMethod::coverage, AssignmentMethod::optimal,
                              AssignmentMethod::random};

/// Algorithm 1 as printed, scanning all pairs.
Ledger printed_algorithm(const RandomBatch<>& batch, const AssignmentOptions& options) {
    std::vector<int> costs(batch_sizes.annotators);
    for (std::uint32_t id = 0; id < costs.size(); ++id) {
        for (const Practice& record : batch.skills.practice(AnnotatorId{id})) {
            costs[id] += batch.skills.skill(record) >= options.min_success ? 1 : 0;
        }
    }
    Ledger ledger(batch, options);
    for (std::size_t round = 0; round < options.per_item; ++round) {
        for (std::size_t item = 0; item < batch_sizes.items; ++item) {
            std::vector<std::tuple<int, double, std::size_t>> able;
            for (std::size_t id = 0; id < costs.size(); ++id) {
                if (ledger.has_room(item, id) && batch.allowed(item, id, options.min_success)) {
                    able.emplace_back(costs[id], -batch.success(item, id), id);
                }
            }
            if (!able.empty()) {
                ledger.take(item, std::get<2>(std::ranges::min(able)));
            }
        }
    }
    return ledger;
}

/// Two classes. Item 0 is surely of class 0, and item 1 of class 1.
struct TwoItems {
    DistributionTable<double> probabilities{Eigen::Matrix2d::Identity()};
    std::vector<ItemId> open{ItemId{0}, ItemId{1}};
    Skills<> skills{{.classes = 2, .annotators = 2}};
    Evidence<> evidence{{.classes = 2, .items = 2, .annotators = 2}};

    void teach(std::uint32_t annotator, std::uint32_t label, double skill) {
        skills.add(AnnotatorId{annotator}, {ClassId{label}, skill * 1e9, 1e9});
    }

    /// The pairs as two-digit numbers: the item, then the annotator.
    [[nodiscard]] std::vector<std::size_t> pairs(const AssignmentOptions& options) const {
        std::vector<std::size_t> made;
        for (const auto& pair : assign(probabilities, open, VoteTable(evidence), skills, options).assignments) {
            made.push_back(10 * index(pair.item) + index(pair.annotator));
        }
        return made;
    }
};

using Pairs = std::vector<std::size_t>;

}  // namespace

TEMPLATE_TEST_CASE("Every method keeps the rules and leaves no possible pair unmade", "", float, double) {
    const AssignmentOptions options{
        .method = GENERATE(from_range(all_methods)), .per_annotator = 8, .min_success = GENERATE(0.0, 0.2, 0.5, 0.8)};
    const double least = options.method == AssignmentMethod::random ? 0 : options.min_success;
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        const RandomBatch<TestType> batch(batch_sizes, seed);
        const auto result = batch.solve(options);
        Ledger ledger(batch, options);
        double sum = 0;
        for (const auto& [item, annotator, success] : result.assignments) {
            REQUIRE(ledger.has_room(index(item), index(annotator)));
            REQUIRE(batch.allowed(index(item), index(annotator), least));
            REQUIRE_THAT(success, near(batch.success(index(item), index(annotator)), 1e-6));
            ledger.take(index(item), index(annotator));
            sum += success;
        }
        CHECK(result.exhaustive);
        CHECK(std::ranges::is_sorted(ledger.pairs));
        CHECK_THAT(result.objective, near(sum));
        int missed = 0;
        for (std::size_t item = 0; item < batch_sizes.items; ++item) {
            for (std::size_t id = 0; id < batch_sizes.annotators; ++id) {
                missed += ledger.has_room(item, id) && batch.allowed(item, id, least) ? 1 : 0;
            }
        }
        CHECK(missed == 0);
    }
}

TEST_CASE("The indexed greedy method makes the pairs of Algorithm 1") {
    const AssignmentOptions options{.min_success = GENERATE(0.3, 0.6, 0.8)};
    const RandomBatch batch(batch_sizes, GENERATE(range(0U, 8U)));
    auto expected = printed_algorithm(batch, options).pairs;
    std::ranges::sort(expected);
    Ledger made(batch, options);
    for (const auto& pair : batch.solve(options).assignments) {
        made.take(index(pair.item), index(pair.annotator));
    }
    CHECK(made.pairs == expected);
}

TEST_CASE("Greedy keeps the expert for the class that only they know") {
    TwoItems two;
    two.teach(0, 0, 0.99);
    two.teach(0, 1, 0.99);
    two.teach(1, 0, 0.91);
    CHECK(two.pairs({.per_annotator = 1, .per_item = 1}) == Pairs{1, 10});
    two.evidence.add_vote(ItemId{0}, AnnotatorId{1}, {ClassId{0}, ClassId{1}});
    CHECK(two.pairs({}) == Pairs{0, 10});
}

TEST_CASE("Coverage prefers the item that lacks a right vote, as the utility allows") {
    TwoItems two;
    two.teach(0, 0, 0.9);
    two.teach(0, 1, 0.6);
    two.teach(1, 0, 0.95);
    AssignmentOptions options{.method = AssignmentMethod::optimal, .per_annotator = 1, .min_success = 0.5};
    CHECK(two.pairs(options) == Pairs{0, 1});
    options.method = AssignmentMethod::coverage;
    CHECK(two.pairs(options) == Pairs{1, 10});

    two.evidence.add_vote(ItemId{0}, AnnotatorId{1}, ClassId{0});
    CHECK(two.pairs(options) == Pairs{10});
    options.utility = [](double success) { return success > 0.8 ? success : 0; };
    CHECK(two.pairs(options) == Pairs{0});
    const auto result = assign(two.probabilities, two.open, VoteTable(two.evidence), two.skills, options);
    CHECK_THAT(result.coverage, near(0.05 * 0.9, 1e-6));
}

TEST_CASE("Coverage covers more than the other methods") {
    const RandomBatch batch({.classes = 12, .items = 300, .annotators = 60}, GENERATE(1U, 2U, 3U));
    const double covered = batch.solve({.method = AssignmentMethod::coverage, .min_success = 0.3}).coverage;
    for (const auto method : {AssignmentMethod::greedy, AssignmentMethod::optimal, AssignmentMethod::random}) {
        CHECK(covered > batch.solve({.method = method, .min_success = 0.3}).coverage);
    }
}

TEST_CASE("A batch goes by faded skills") {
    TwoItems two;
    two.skills = Skills<>(two.evidence.sizes(), {.fading = exponential_fading(10, 0)});
    two.teach(1, 1, 1);
    CHECK(two.pairs({.now = 1}) == Pairs{11});
    CHECK(two.pairs({.now = 2}).empty());
}

TEST_CASE("A batch beyond max_pairs is sampled, the same in any order and on any number of threads") {
    RandomBatch batch({.classes = 9, .items = 2500, .annotators = 300}, 5);
    AssignmentOptions options{.method = GENERATE(from_range(all_methods)), .min_success = 0.4};
    const auto whole = batch.solve(options);
    options.max_pairs = 1000;
    const auto sampled = batch.solve(options);
    CHECK(sampled.exhaustive == (options.method == AssignmentMethod::random));
    CHECK(sampled.assignments.size() >= whole.assignments.size() * 98 / 100);
    std::ranges::reverse(batch.items);
    std::ranges::reverse(batch.annotators);
    options.threads = 3;
    CHECK(batch.solve(options).assignments == sampled.assignments);
    options.seed = 1;
    CHECK(batch.solve(options).assignments != sampled.assignments);
}

TEST_CASE("Random assignment is even over the annotators") {
    TwoItems two;
    two.teach(0, 0, 1);
    two.open = {ItemId{0}};
    std::size_t to_untrained = 0;
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
        to_untrained += two.pairs({.method = AssignmentMethod::random, .per_item = 1, .seed = seed}).at(0);
    }
    CHECK_THAT(static_cast<double>(to_untrained), near(200, 35));
}

TEST_CASE("Empty batches give empty results, and bad ones an error that names the cause") {
    const auto method = GENERATE(from_range(all_methods));
    RandomBatch batch(batch_sizes, 1);
    CHECK(assign({}, batch.annotators, batch.skills, {.method = method}).assignments.empty());
    CHECK(assign(batch.items, {}, batch.skills, {.method = method}).assignments.empty());
    CHECK(assign(DistributionTable<float>(), {}, VoteTable(), Skills<float>(), {.method = method}).assignments.empty());
    CHECK(batch.solve({.method = method, .per_item = 0}).assignments.empty());

    CHECK_THROWS_WITH(batch.solve({.method = method, .min_success = std::numeric_limits<double>::quiet_NaN()}),
                      says("min_success is nan"));
    CHECK_THROWS_WITH(batch.solve({.method = method, .min_success = 0, .utility = [](double) { return -1; }}),
                      says("utility function's result is -1"));
    batch.seen[3][0] = AnnotatorId{99};
    CHECK_THROWS_WITH(batch.solve({.method = method}), says("annotator is 99"));
    batch.items.push_back(batch.items[7]);
    CHECK_THROWS_WITH(batch.solve({.method = method}), says("item 7 is listed twice"));
    batch.annotators.push_back(batch.annotators[2]);
    CHECK_THROWS_WITH(batch.solve({.method = method}), says("annotator 2 is listed twice"));
}

TEST_CASE("One item can take all the annotators who have not seen it, each once") {
    constexpr std::uint32_t crowd = 3000;
    const Skills<double> skills({.classes = 2, .annotators = crowd});
    std::vector<AvailableAnnotator> annotators;
    std::vector<AnnotatorId> seen;
    for (std::uint32_t id = 0; id < crowd; ++id) {
        annotators.push_back({AnnotatorId{id}});
        seen.resize(id / 3 + 1, AnnotatorId{id});
    }
    const Distribution<double> even(2);
    const std::vector<OpenItem<double>> items{{.probabilities = even, .seen = seen}};
    const auto method = GENERATE(AssignmentMethod::greedy, AssignmentMethod::optimal, AssignmentMethod::random);
    const auto pairs = assign(items, annotators, skills, {.method = method, .per_item = crowd, .min_success = 0});
    CHECK(pairs.assignments.size() == crowd - seen.size());
    CHECK(std::ranges::adjacent_find(pairs.assignments) == pairs.assignments.end());
    CHECK(std::ranges::none_of(pairs.assignments, [](const auto& pair) { return index(pair.annotator) % 3 == 0; }));
}
