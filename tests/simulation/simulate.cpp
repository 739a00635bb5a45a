#include <algorithm>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/simulation/simulate.hpp>
#include <cstddef>
#include <vector>

#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

TEST_CASE("Training and then assignment raise single votes, and the labels beat the classifier") {
    const World world({.items = 600, .classes = 200});
    std::vector<double> single;
    SimulationResult<double> result;
    for (const auto scenario : {Scenario::untrained_random, Scenario::trained_random, Scenario::trained_assigned}) {
        result = simulate(world, {.scenario = scenario, .crowd = {.annotators = 120}, .rounds = 4});
        const SimulationStage& end = result.stages.back();
        single.push_back(end.votes.accuracy());
        CHECK((end.quiz_answers.total == 0) == (scenario == Scenario::untrained_random));
        CHECK(end.quiz_answers.total == result.evidence.quiz_answers());
        CHECK(end.votes.total <= 3 * world.items());
        CHECK_THAT(end.labels.accuracy(), near(accuracy(result.posterior, true_labels(world.truth()))));
        // Even a crowd that knows nothing must not undo the classifier's work.
        CHECK(end.labels.accuracy() > 0.65);
    }
    CHECK(single[0] < 0.08);
    CHECK(single[1] > single[0] + 0.2);
    CHECK(single[2] > single[1] + 0.1);
    CHECK(result.stages.back().labels.accuracy() > result.stages.front().labels.accuracy() + 0.05);
    CHECK(result.skipped > 0);
    CHECK(result.abandoned > 0);
    CHECK(result.retrained_votes.total > 0);
}

TEST_CASE("Simulated people learn a class as fast as the paper's did") {
    // One person's answers are alike, so it takes several hundred people to measure this. It also depends on the
    // quizzes, which must be drawn as the paper drew them.
    const World world({.items = 1000, .classes = 200});
    const auto result = simulate(world, {.policy = paper_policy(), .crowd = {.annotators = 500}, .rounds = 2});
    CHECK_THAT(result.by_examples_seen[0].accuracy(), near(0.68, 0.05));
    CHECK_THAT(result.by_examples_seen[9].accuracy(), near(0.84, 0.05));
}

TEST_CASE("The truth reaches a campaign only through what people answer") {
    const World world({.items = 100, .classes = 20});
    std::vector<ClassId> other(world.truth().rbegin(), world.truth().rend());
    const SimulationOptions blind{.crowd = {.annotators = 10, .random_share = 1, .copier_share = 0}, .rounds = 2};
    const auto first = simulate(world, blind);
    const auto second = simulate(World(world.priors(), other), blind);
    CHECK(first.stages.back().votes.total > 0);
    CHECK(first.posterior == second.posterior);
    CHECK(first.stages.back().labels != second.stages.back().labels);
}

TEST_CASE("Copiers vote for the classifier's first class") {
    const World world({.items = 100, .classes = 20});
    const auto result =
        simulate(world, {.crowd = {.annotators = 5, .random_share = 0, .copier_share = 1}, .rounds = 1});
    const VoteTable votes(result.evidence);
    Tally copied;
    for (std::uint32_t item = 0; item < world.items(); ++item) {
        for (const Vote& vote : votes[ItemId{item}]) {
            copied.add(vote.label == world.priors()[ItemId{item}].top().label);
        }
    }
    CHECK(copied.total == result.stages.back().votes.total);
    CHECK(copied.accuracy() == 1);
}

TEST_CASE("A simulation repeats on any number of threads, and can be stopped", "[threads]") {
    const World world({.items = 80, .classes = 20});
    SimulationOptions options{.crowd = {.annotators = 10}, .rounds = 3};
    const auto whole = simulate(world, options);
    options.threads = 2;
    CHECK(simulate(world, options).posterior == whole.posterior);
    options.progress = [](const SimulationStage& stage) { return stage.round < 1; };
    CHECK(simulate(world, options).stages == std::vector(whole.stages.begin(), whole.stages.begin() + 2));
    options.seed = 1;
    CHECK(simulate(world, options).stages[1] != whole.stages[1]);
}

TEST_CASE("A simulation takes the smallest sizes, and refuses bad options") {
    const World world({.items = 5, .classes = 2});
    CHECK(simulate(world, {.crowd = {.annotators = 3}}).stages.size() == 13);
    CHECK(simulate(world, {.crowd = {.annotators = 0}}).stages.back().votes.total == 0);
    CHECK(simulate(world, {.crowd = {.annotators = 3}, .votes_per_item = 0}).stages.back().votes.total == 0);
    CHECK(simulate(World({.items = 0}), {.crowd = {.annotators = 3}}).posterior.items() == 0);
    CHECK_THROWS_WITH(simulate(world, {.rounds = 0}), says("rounds is 0"));
    CHECK_THROWS_WITH(simulate(world, {.votes_per_item = -1}), says("votes_per_item is -1"));
    CHECK_THROWS_WITH(simulate(world, {.crowd = {.random_share = 1}}), says("random_share + copier_share is 1.02"));
    CHECK_THROWS_WITH(simulate(world, {.policy = {.threshold = 0}}), says("threshold is 0"));
}
