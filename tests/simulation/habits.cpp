#include <algorithm>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/simulation/detail/person.hpp>
#include <crowdsage/simulation/simulate.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "support/catch.hpp"

using namespace crowdsage;
using testing::near;
using testing::says;

namespace {

const World<>& small_world() {
    static const World world({.items = 150, .classes = 40});
    return world;
}

SimulationResult<double> play_small(CrowdOptions crowd) {
    crowd.annotators = 40;
    return simulate(small_world(), {.crowd = crowd, .rounds = 2});
}

/// Calls visit(item, votes, shown) on each item with votes, where `shown` has the label that each vote's voter saw.
void for_voted_items(const SimulationResult<double>& result, const auto& visit) {
    const VoteTable table(result.evidence);
    for (std::uint32_t id = 0; id < result.evidence.items(); ++id) {
        const ItemId item{id};
        std::vector<ClassId> shown;
        for (const VoteContext& context : table.contexts(item)) {
            shown.push_back(context.shown);
        }
        shown.resize(table[item].size(), no_class);
        if (!shown.empty()) {
            visit(item, table[item], shown);
        }
    }
}

/// The share of the votes that name the label shown, among those that had one.
double share_as_shown(const SimulationResult<double>& result) {
    Tally same;
    for_voted_items(result, [&](ItemId /*item*/, const auto& votes, const std::vector<ClassId>& shown) {
        for (std::size_t place = 0; place < votes.size(); ++place) {
            if (shown[place] != no_class) {
                same.add(votes[place].label == shown[place]);
            }
        }
    });
    return same.accuracy();
}

/// Of the votes on an item after the person's first, how many agree with it.
Tally agreement_with_self(const SimulationResult<double>& result) {
    Tally same;
    for_voted_items(result, [&](ItemId /*item*/, const auto& votes, const auto& /*shown*/) {
        std::map<AnnotatorId, ClassId> first;
        for (const Vote& vote : votes) {
            if (const auto [found, added] = first.emplace(result.owners[index(vote.annotator)], vote.label); !added) {
                same.add(found->second == vote.label);
            }
        }
    });
    return same;
}

}  // namespace

TEST_CASE("By default no label is shown, everyone has one account, and the habits' details change nothing") {
    const auto plain = play_small({});
    for_voted_items(plain, [](ItemId /*item*/, const auto& /*votes*/, const std::vector<ClassId>& shown) {
        CHECK(std::ranges::all_of(shown, [](ClassId label) { return label == no_class; }));
    });
    CHECK(plain.suggested_votes.total + plain.repeated_votes.total == 0);
    CHECK(plain.owners.size() == 40);
    CHECK(play_small({.suggestibility = 1, .accounts = 9, .stuffing = 1}).posterior == plain.posterior);
}

TEST_CASE("Everyone is shown the classifier's first class, and some accept it") {
    const auto some = play_small({.accepter_share = 0.5});
    for_voted_items(some, [](ItemId item, const auto& /*votes*/, const std::vector<ClassId>& shown) {
        const ClassId first = small_world().priors()[item].top().label;
        CHECK(std::ranges::all_of(shown, [&](ClassId label) { return label == first; }));
    });
    CHECK_THAT(static_cast<double>(some.suggested_votes.total) / static_cast<double>(some.stages.back().votes.total),
               near(0.5 * CrowdOptions().suggestibility, 0.2));
    CHECK(share_as_shown(play_small({.accepter_share = 1, .suggestibility = 1})) == 1);
    CHECK(share_as_shown(play_small({.accepter_share = 1, .suggestibility = 0})) < 0.7);
}

TEST_CASE("Later voters are shown the leading vote, and some follow it") {
    const auto herd = play_small({.follower_share = 1, .suggestibility = 1});
    std::size_t later = 0;
    for_voted_items(herd, [&](ItemId /*item*/, const auto& votes, const std::vector<ClassId>& shown) {
        CHECK(std::ranges::count(shown, no_class) == 1);
        CHECK(std::ranges::all_of(votes, [&](const Vote& vote) { return vote.label == votes[0].label; }));
        later += votes.size() - 1;
    });
    CHECK(later > 100);
    CHECK(herd.suggested_votes.total == later);
    CHECK(share_as_shown(play_small({.follower_share = 1, .suggestibility = 0})) < 0.8);

    std::vector<Vote> votes(3);
    votes[0].label = ClassId{4};
    votes[1].label = votes[2].label = ClassId{7};
    CHECK(detail::leading_vote(votes) == ClassId{7});
}

TEST_CASE("Someone with several accounts repeats their answer under each") {
    const auto by_tasks = play_small({.multi_account_share = 0.5, .accounts = 4});
    std::map<AnnotatorId, std::size_t> kept;
    for (const AnnotatorId owner : by_tasks.owners) {
        ++kept[owner];
    }
    CHECK(kept.size() == 40);
    CHECK(std::ranges::all_of(kept, [](const auto& entry) { return entry.second == 1 || entry.second == 4; }));
    CHECK_THAT(static_cast<double>(by_tasks.owners.size()), near(100, 30));
    CHECK(by_tasks.evidence.annotators() == by_tasks.owners.size());

    const auto stuffed = play_small({.multi_account_share = 0.5, .accounts = 4, .stuffing = 1});
    for (const auto* result : {&by_tasks, &stuffed}) {
        const std::size_t repeats = result->repeated_votes.total;
        CHECK(repeats > 0);
        CHECK(agreement_with_self(*result) == Tally{repeats, repeats});
        CHECK(result->stages.back().votes.total <= 3 * small_world().items());
    }
    CHECK(stuffed.repeated_votes.total > stuffed.stages.back().votes.total / 3);
}

TEST_CASE("A person's accounts share one memory") {
    // Each account's first session shows three examples of each class.
    SimulationOptions options{.policy = {.session = {.sizes = {2}, .questions = 6}},
                              .crowd = {.annotators = 1, .visits = 1, .multi_account_share = 1},
                              .votes_per_item = 0};
    const auto result = simulate(World({.items = 50, .classes = 2}), options);
    CHECK(result.by_examples_seen[0].total == 2);
    CHECK(result.by_examples_seen[8].total == 2);
}

TEST_CASE("98% of validated labels are right with each habit, and with lacking classes if there is a taxonomy") {
    const int fault = GENERATE(0, 1, 2, 3);
    CAPTURE(fault);
    Tally validated;
    for (std::uint64_t seed = 0; seed < 2; ++seed) {
        const World world({.items = 1260, .classes = 200, .seed = seed, .lacking_share = fault == 3 ? 0.25 : 0});
        const CrowdOptions crowd{.annotators = 220,
                                 .accepter_share = fault == 0 ? 0.5 : 0,
                                 .follower_share = fault == 1 ? 0.5 : 0,
                                 .multi_account_share = fault == 2 ? 0.2 : 0};
        const auto result = simulate(world, {.crowd = crowd, .rounds = 4, .seed = seed, .use_taxonomy = fault == 3});
        validated.right += result.stages.back().validated.right;
        validated.total += result.stages.back().validated.total;
    }
    CHECK(validated.total > 300);
    CHECK(validated.accuracy() >= 0.98);
}

TEST_CASE("Habits work without a classifier's scores, and bad ones are refused") {
    const CrowdOptions all{.annotators = 5,
                           .accepter_share = 1,
                           .follower_share = 1,
                           .multi_account_share = 1,
                           .accounts = 20,
                           .stuffing = 1};
    const auto result = simulate(World({.items = 30, .classes = 5, .lacking_share = 1}), {.crowd = all, .rounds = 2});
    CHECK(result.stages.back().votes.total == VoteTable(result.evidence).size());
    CHECK(result.repeated_votes.total > 0);
    CHECK_THROWS_WITH(play_small({.accepter_share = 2}), says("accepter_share is 2"));
    CHECK_THROWS_WITH(play_small({.follower_share = -1}), says("follower_share is -1"));
    CHECK_THROWS_WITH(play_small({.suggestibility = 2}), says("suggestibility is 2"));
    CHECK_THROWS_WITH(play_small({.multi_account_share = 2}), says("multi_account_share is 2"));
    CHECK_THROWS_WITH(play_small({.accounts = 0}), says("accounts is 0"));
    CHECK_THROWS_WITH(play_small({.stuffing = 2}), says("stuffing is 2"));
    CHECK_THROWS_WITH(play_small({.visits = 1e6, .multi_account_share = 1}), says("annotators is 40"));
}
