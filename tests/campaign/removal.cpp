// After a removal and a full refit, a campaign is one that never had that evidence.

#include <crowdsage/inference/detail/pooled/shared_model.hpp>

#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Nothing depends on the order of events: no label holds below the threshold, and none is taken to be public.
Campaign<> timeless_scene() {
    return scene({.reopen_factor = 1, .audit_share = 0, .public_labels = false, .give_up_early = false});
}

void check_same_results(Campaign<>& campaign, Campaign<>& expected) {
    campaign.refit(0, {.warm = false});
    expected.refit(0, {.warm = false});
    CHECK(campaign.model()->save() == expected.model()->save());
    CHECK((campaign.posteriors().to_dense() - expected.posteriors().to_dense()).cwiseAbs().maxCoeff() <= 2e-3);
    CHECK(campaign.items(ItemStatus::validated) == expected.items(ItemStatus::validated));
    CHECK(campaign.counts().validated > 50);
    for (const AnnotatorId person : {ann, cat, dan}) {
        CHECK(campaign.annotator(person).points == expected.annotator(person).points);
        CHECK(std::ranges::equal(campaign.skills().practice(person), expected.skills().practice(person)));
    }
    CHECK((Campaign<>::restore({}, campaign.take_records()).snapshot() == campaign.snapshot()));
}

}  // namespace

TEST_CASE("Withdrawn votes leave no trace in the results", "[removal]") {
    const auto kept = [](ItemId item, AnnotatorId voter) { return (index(item) + index(voter)) % 7 != 0; };
    auto campaign = timeless_scene();
    auto expected = timeless_scene();
    add_voted_items(campaign, 200);
    add_voted_items(expected, 200, kept);
    campaign.refit(0);
    for (std::uint32_t pair = 0; pair < 200 * 5; ++pair) {
        if (!kept(ItemId{pair / 5}, AnnotatorId{pair % 5})) {
            campaign.withdraw_vote(ItemId{pair / 5}, AnnotatorId{pair % 5}, 0);
        }
    }
    check_same_results(campaign, expected);
    CHECK(changes_nothing(campaign, [&] { campaign.withdraw_vote(ItemId{0}, ann, 0); }));
}

TEST_CASE("Nor does a banned or an erased annotator, and a lifted ban restores all", "[removal]") {
    auto campaign = timeless_scene();
    auto expected = timeless_scene();
    teach(campaign, {bob}, {oak, elm});
    add_voted_items(campaign, 200);
    auto unbanned = campaign;
    add_voted_items(expected, 200, [](ItemId /*item*/, AnnotatorId voter) { return voter != bob; });
    campaign.refit(0);
    const bool erased = GENERATE(false, true);
    const Update update = erased ? campaign.erase_annotator(bob, 0) : campaign.ban(bob, 0);
    CHECK(update.reopened.size() > 10);
    CHECK(campaign.vote(ItemId{0}, bob, oak, 0).status == VoteStatus::banned);
    CHECK(campaign.next_task(bob, 0).reason == NoTask::banned);
    CHECK_FALSE(campaign.next_session(bob, 0));
    CHECK(std::ranges::count(campaign.ranking(99), bob, &AnnotatorStanding::annotator) == 0);
    auto lifted = Campaign<>::restore(campaign.snapshot(), {});
    check_same_results(campaign, expected);
    if (erased) {
        CHECK_THROWS_WITH(lifted.lift_ban(bob, 0), says("has been erased"));
        return;
    }
    lifted.lift_ban(bob, 0);
    lifted.refit(0);
    unbanned.refit(0);
    CHECK(lifted.model()->save() == unbanned.model()->save());
    CHECK(lifted.ranking(99) == unbanned.ranking(99));
}

TEST_CASE("Nor does a removed item", "[removal]") {
    auto campaign = timeless_scene();
    auto expected = timeless_scene();
    const ItemId item{3};
    add_voted_items(campaign, 200);
    add_voted_items(expected, 200, [&](ItemId other, AnnotatorId /*voter*/) { return other != item; });
    expected.set_prior(item, Distribution<double>(scene_classes), 0);
    campaign.set_expert_label(item, yew, 0);
    campaign.refit(0);
    CHECK(campaign.remove_item(item, 0).reopened == std::vector{item});
    CHECK(campaign.counts().removed == 1);
    CHECK(campaign.vote(item, ann, oak, 0).status == VoteStatus::removed);
    CHECK_THROWS_WITH(campaign.set_expert_label(item, oak, 0), says("item 3 has been removed"));
    check_same_results(campaign, expected);
}

TEST_CASE("Merged classes are as if they had always been one", "[removal]") {
    auto campaign = timeless_scene();
    auto expected = timeless_scene();
    expected.merge_classes(elm, oak, 0);
    for (auto* each : {&campaign, &expected}) {
        each->add_quiz_answer({ann, elm, {oak}, {oak, elm, ash}}, 0);
        each->add_quiz_answer({cat, elm, {oak}, {oak, elm}}, 0);
        add_voted_items(*each, 200);
        each->set_expert_label(ItemId{1}, elm, 0);
    }
    campaign.refit(0);
    const std::uint64_t quiz_points = points_per_answer;  // Ann's answer was wrong when she gave it.
    const Update update = campaign.merge_classes(elm, oak, 0);
    CHECK(update.validated.at(0).label == oak);
    CHECK(campaign.heir(elm) == oak);
    CHECK(campaign.item(ItemId{1}).label == oak);
    CHECK(campaign.class_progress(0)[index(oak)].examples == 4);
    CHECK(changes_nothing(campaign, [&] { campaign.merge_classes(elm, oak, 0); }));

    campaign.refit(0);
    expected.refit(0);
    CHECK(campaign.model()->save() == expected.model()->save());
    CHECK(campaign.items(ItemStatus::validated) == expected.items(ItemStatus::validated));
    CHECK((campaign.skills() == expected.skills()));
    CHECK(campaign.annotator(ann).points + quiz_points == expected.annotator(ann).points);
    CHECK(campaign.posteriors().to_dense().col(1).maxCoeff() < 1e-9);
}

TEST_CASE("No snapshot tells what an erased annotator said", "[removal]") {
    const bool banned_first = GENERATE(false, true);
    const auto stored_after_erasure = [banned_first](ClassId said, bool fitted) {
        auto campaign = timeless_scene();
        add_voted_items(campaign, 60, [](ItemId /*item*/, AnnotatorId voter) { return voter != bob; });
        const ItemId item = campaign.add_item().item;
        campaign.next_session(bob, 77);
        campaign.vote(item, bob, said, 77, {.shown = said});
        campaign.add_quiz_answer({bob, ClassId{11}, {said}}, 77);
        const Refit running = campaign.begin_refit().fit();
        if (fitted) {
            campaign.refit(0);
        }
        if (banned_first) {
            campaign.ban(bob, 0);
        }
        campaign.erase_annotator(bob, 0);
        CHECK(changes_nothing(campaign, [&] { campaign.apply(running, 0); }));
        return campaign;
    };
    const auto erased = Campaign<>::restore(stored_after_erasure(ClassId{9}, true).snapshot(), {});
    CHECK(erased.annotator(bob) ==
          AnnotatorStanding{.annotator = bob, .rank = erased.annotator(bob).rank, .status = AccountStatus::erased});
    CHECK(erased.evidence().quiz_answers() == 0);
    const auto& model = detail::pooled::SharedModel::of(*erased.model()).counted();
    for (std::uint32_t item = 0; item < model.sizes.items; ++item) {
        CHECK(std::ranges::count(model.contribution(ItemId{item}).votes, bob, &detail::pooled::VoteRecord::annotator) ==
              0);
    }
    CHECK(model.quizzes.size() == 0);
    CHECK(model.counts.crowd.classes[9].named == 0);

    // Two campaigns that differ only in what Bob said. Their checksums differ, as those follow from the whole log.
    const auto bytes = [&](ClassId said) {
        const std::vector<std::uint8_t> data = stored_after_erasure(said, false).snapshot().at(0).data;
        return std::vector(data.begin() + detail::header_size, data.end() - detail::checksum_size);
    };
    CHECK((bytes(ClassId{9}) == bytes(ClassId{10})));
}

TEST_CASE("A vote can be withdrawn from a crowded item", "[removal]") {
    auto campaign = scene({.threshold = 1, .max_votes = 100});
    const ItemId item = campaign.add_item().item;
    std::vector<Vote> expected;
    while (campaign.sizes().annotators < 80) {
        expected.push_back({campaign.add_annotator(), oak});
        campaign.vote(item, expected.back().annotator, oak, 0);
    }
    for (bool first = true; !expected.empty(); first = !first) {
        const auto gone = first ? expected.begin() : expected.end() - 1;
        campaign.withdraw_vote(item, gone->annotator, 0);
        expected.erase(gone);
        REQUIRE(campaign.votes(item) == expected);
    }
    CHECK_FALSE(campaign.evidence().has_evidence(item));
}

TEST_CASE("A removed example is never shown again", "[removal]") {
    auto campaign = scene();
    add_between(campaign, oak, elm);
    const Session session = campaign.next_session(ann, 0).value();
    const Question shown = session.quizzes[0].questions[0];
    campaign.remove_examples(shown.true_class, std::vector{shown.example});
    CHECK_THROWS_WITH(campaign.answer(ann, {session.number, 0, 0}, shown.true_class, 0), says("ask for another"));
    const Session next = campaign.next_session(ann, 0).value();
    for (const SessionQuiz& quiz : next.quizzes) {
        CHECK(std::ranges::count(quiz.questions, shown.example, &Question::example) == 0);
    }
}

TEST_CASE("A removed item that had a spot check stays removed when its class is merged", "[removal]") {
    auto campaign = timeless_scene();
    add_voted_items(campaign, 50);
    campaign.refit(0);
    const ItemReport<double> item = campaign.item(campaign.items(ItemStatus::validated).at(0));
    campaign.set_expert_label(item.item, item.label, 0, Selection::random);
    campaign.remove_item(item.item, 0);
    campaign.merge_classes(item.label, item.label == ClassId{0} ? ClassId{1} : ClassId{0}, 0);
    CHECK(campaign.item(item.item).status == ItemStatus::removed);
    CHECK(campaign.spot_checks().right == 1);
}
