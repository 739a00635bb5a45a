// What it takes to fool a campaign.

#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("A newcomer alone validates nothing against the classifier", "[trust]") {
    auto campaign = scene();
    Random random(2);
    for (std::uint32_t i = 0; i < 300; ++i) {
        const ItemId item =
            add_between(campaign, ClassId{i % 12}, ClassId{(i + 1) % 12}, 0.5 + 0.3 * portable::uniform(random));
        campaign.vote(item, ann, ClassId{(i + 1) % 12}, 0);
        if (i % 30 == 29) {
            campaign.refit(0);
        }
    }
    CHECK(campaign.counts().validated == 0);
    CHECK(campaign.annotator(ann).points == 0);
}

TEST_CASE("It takes a second voter, or one who has passed quizzes", "[trust]") {
    auto campaign = scene({.threshold = 0.6});
    const ItemId item = add_between(campaign, oak, elm);
    campaign.vote(item, ann, elm, 0);
    REQUIRE(campaign.item(item).probability > 0.6);
    CHECK(campaign.item(item).status == ItemStatus::open);
    CHECK(campaign.vote(item, bob, elm, 0).update.validated == std::vector<Settled>{{item, elm}});

    teach(campaign, {cat}, {elm});
    const ItemId other = add_between(campaign, oak, elm);
    CHECK(campaign.vote(other, cat, elm, 0).update.validated == std::vector<Settled>{{other, elm}});
}

TEST_CASE("A vote that could copy the label is not the second one", "[trust]") {
    auto campaign = scene({.threshold = 0.6});
    const ItemId item = add_between(campaign, oak, elm);
    campaign.vote(item, ann, elm, 0);
    campaign.vote(item, bob, elm, 0);
    campaign.vote(item, cat, elm, 0);
    REQUIRE(campaign.contexts(item).at(2).exposed);
    CHECK(campaign.ban(bob, 0).reopened == std::vector{item});
    CHECK(campaign.vote(item, dan, elm, 0).update.validated == std::vector<Settled>{{item, elm}});
}

TEST_CASE("Votes on public labels earn no points, skill or weight", "[trust]") {
    const bool public_labels = GENERATE(true, false);
    auto campaign = scene({.public_labels = public_labels});
    add_voted_items(campaign, 200);
    campaign.refit(0);
    const AnnotatorId copier{6};
    const AnnotatorId stranger{7};
    for (const ItemId item : campaign.items(ItemStatus::validated)) {
        campaign.vote(item, copier, campaign.item(item).label, 0);
    }
    REQUIRE(campaign.annotator(copier).votes > 100);
    campaign.refit(0);
    const auto restored = Campaign<>::restore(campaign.snapshot(), {});
    const auto sway = [&](AnnotatorId voter) {
        return restored.model()->score(Distribution<double>(scene_classes, {{oak, 0.5}, {elm, 0.5}}),
                                       std::vector<Vote>{{voter, elm}})[elm];
    };
    CHECK((campaign.annotator(copier).points == 0) == public_labels);
    CHECK(campaign.skills().practice(copier).empty() == public_labels);
    CHECK((sway(copier) < sway(stranger) + 1e-3) == public_labels);
}

TEST_CASE("A task that others settle first still earns its points, and no skill", "[trust]") {
    auto campaign = scene({.min_success = 0});
    const ItemId item = add_between(campaign, oak, elm);
    campaign.next_task(dan, 0);
    campaign.set_expert_label(item, oak, 0);
    CHECK(campaign.vote(item, dan, oak, 0).update.feedback == std::vector<Feedback>{{dan, item, oak, points_per_vote}});
    CHECK(campaign.contexts(item).at(0).exposed);
    CHECK(campaign.skills().practice(dan).empty());
}

TEST_CASE("The host can demand a vote for each label, and a task for each vote", "[trust]") {
    auto campaign = scene({.min_success = 0, .validate_without_votes = false, .votes_need_task = true});
    const ItemId item = add_between(campaign, oak, elm, 0.9999);
    CHECK(campaign.item(item).status == ItemStatus::open);
    CHECK(changes_nothing(campaign, [&] { CHECK(campaign.vote(item, ann, oak, 0).status == VoteStatus::no_task); }));
    campaign.next_task(ann, 0);
    CHECK(campaign.vote(item, ann, oak, 0).update.validated.size() == 1);
}

TEST_CASE("Fixed parameters hold before and after a refit", "[trust]") {
    auto campaign = scene({.fixed = {.temperature = 4}});
    CHECK(campaign.item(add_between(campaign, oak, elm, 0.999)).probability < 0.86);
    add_voted_items(campaign, 50);
    campaign.refit(0);
    CHECK(campaign.model()->parameters().temperature == 4);
    campaign.set_options({.fixed = {.temperature = 0.5}}, 0);
    campaign = Campaign<>::restore(campaign.snapshot(), {});
    campaign.refit(0);
    CHECK(campaign.model()->parameters().temperature == 0.5);
    CHECK_THROWS_WITH(campaign.set_options({.fixed = {.temperature = 0}}, 0), says("temperature is 0"));
}
