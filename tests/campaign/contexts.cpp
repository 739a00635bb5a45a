// Votes that say what their voter had in front of them.

#include <crowdsage/core/vote_table.hpp>
#include <vector>

#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

const std::vector<ClassId> oak_or_elm{oak, elm};
const std::vector<ClassId> elm_or_oak{elm, oak};

/// Checks the campaign and its evidence, and the same after a snapshot.
void check_contexts(const Campaign<>& live, ItemId item, const std::vector<VoteContext>& expected) {
    const auto restored = Campaign<>::restore(live.snapshot(), {});
    for (const Campaign<>* campaign : {&live, &restored}) {
        const VoteTable table(campaign->evidence());
        CHECK((campaign->contexts(item) == expected));
        CHECK((table.contexts(item) == expected));
    }
}

}  // namespace

TEST_CASE("A vote keeps its choices and what was shown", "[contexts]") {
    auto campaign = scene({.threshold = 1});
    const ItemId item = add_between(campaign, oak, elm);
    const ItemId other = add_between(campaign, oak, elm);
    campaign.vote(other, ann, oak, 0);
    campaign.vote(item, dan, oak, 0, {.shown = ash});
    campaign.vote(item, bob, oak, 0);
    campaign.vote(item, ann, elm_or_oak, 0, {.choices = elm_or_oak, .shown = oak});
    const std::vector<VoteContext> expected{{oak_or_elm, oak}, {oak_or_elm, oak}, {}, {.shown = ash}};
    check_contexts(campaign, item, expected);
    check_contexts(campaign, other, {});
    check_contexts(Campaign<>::restore({}, campaign.take_records()), item, expected);
}

TEST_CASE("A context is part of its vote, and is replaced with it", "[contexts]") {
    auto campaign = scene({.threshold = 1});
    const ItemId item = add_between(campaign, oak, elm);
    campaign.vote(item, ann, oak, 0, {.choices = oak_or_elm});
    CHECK(changes_nothing(campaign, [&] {
        CHECK(campaign.vote(item, ann, oak, 1, {.choices = elm_or_oak}).status == VoteStatus::repeated);
    }));
    // The context that is passed may be a view of the one that it replaces.
    CHECK(campaign.vote(item, ann, elm, 1, campaign.contexts(item).front()).status == VoteStatus::replaced);
    check_contexts(campaign, item, {{.choices = oak_or_elm}});
    CHECK(campaign.vote(item, ann, elm, 2, {.shown = elm}).status == VoteStatus::replaced);
    check_contexts(campaign, item, {{.shown = elm}});
    CHECK(campaign.vote(item, ann, elm, 3).status == VoteStatus::replaced);
    check_contexts(campaign, item, {});
    CHECK(campaign.annotator(ann).votes == 1);

    campaign.set_expert_label(item, elm, 4);
    CHECK(changes_nothing(
        campaign, [&] { CHECK(campaign.vote(item, ann, elm, 5, {.shown = elm}).status == VoteStatus::too_late); }));
}

TEST_CASE("A bad context is refused and changes nothing", "[contexts]") {
    auto campaign = scene({.max_votes = 1});
    const ItemId item = campaign.add_item().item;
    teach(campaign, {bob}, {oak});
    REQUIRE(campaign.next_task(bob, 0).task);
    const double late = 1e9;  // A good vote would end Bob's expired lease.
    const ClassId unknown{scene_classes};
    const std::vector twice{oak, oak};
    const std::vector beyond{oak, unknown};
    CHECK(changes_nothing(campaign, [&] {
        CHECK_THROWS_WITH(campaign.vote(item, ann, ash, late, {.choices = oak_or_elm}), says("was not among"));
        CHECK_THROWS_WITH(campaign.vote(item, ann, oak, late, {.choices = twice}), says("named twice"));
        CHECK_THROWS_WITH(campaign.vote(item, ann, oak, late, {.choices = beyond}), says("choice"));
        CHECK_THROWS_WITH(campaign.vote(item, ann, oak, late, {.shown = unknown}), says("shown label"));
    }));
}

TEST_CASE("Contexts stay with their votes on a crowded item", "[contexts]") {
    constexpr std::uint32_t voters = 100;
    auto campaign = scene({.threshold = 1, .max_votes = voters});
    while (campaign.sizes().annotators < voters) {
        campaign.add_annotator();
    }
    const ItemId item = add_between(campaign, oak, elm);
    std::vector<VoteContext> expected(voters);
    for (std::uint32_t turn = 0; turn < 2 * voters - 30; ++turn) {
        const std::uint32_t voter = turn * 37 % voters;
        expected[voter].shown = turn % 3 == 0 ? no_class : ClassId{turn % scene_classes};
        campaign.vote(item, AnnotatorId{voter}, ClassId{turn % 2}, 0, expected[voter]);
    }
    check_contexts(campaign, item, expected);
}

TEST_CASE("A vote is scored with the contexts of its item", "[contexts]") {
    auto campaign = scene({.threshold = 1});
    const ItemId item = add_between(campaign, oak, elm);
    const auto prior = [&] { return campaign.evidence().priors()[item]; };
    campaign.vote(item, ann, oak, 0, {.shown = oak});
    const auto unfitted = PooledModel<double>().score(prior(), campaign.votes(item), campaign.contexts(item));
    CHECK_THAT(campaign.item(item).probability, near(unfitted.top().probability));
    campaign.refit(0);
    campaign.vote(item, bob, oak, 0, {.choices = oak_or_elm});
    const auto fitted = campaign.model()->rescore(item, prior(), campaign.votes(item), campaign.contexts(item));
    CHECK_THAT(campaign.item(item).probability, near(fitted.top().probability));
}

TEST_CASE("A fit of the same votes in other contexts is refused", "[contexts]") {
    auto campaign = scene();
    const ItemId item = add_between(campaign, oak, elm);
    auto fork = campaign;
    campaign.vote(item, ann, oak, 0, {.shown = oak});
    fork.vote(item, ann, oak, 0, {.shown = elm});
    CHECK_THROWS_WITH(campaign.apply(fork.begin_refit().fit(), 0), says("does not match this campaign"));
}
