// Hosts hold records like these, so the fixture is never written again: a release that cannot open it is wrong.

#include "campaign/describe.hpp"
#include "campaign/frozen.hpp"
#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("A snapshot of version 6 restores whole", "[records]") {
    const auto snapshot = frozen_records(frozen_text("campaign_6_snapshot"));
    CHECK(snapshot.at(0).version == 6);
    CHECK(without_new_sessions(describe(Campaign<>::restore(snapshot, {}))) ==
          without_new_sessions(frozen_text("campaign_5_state")));
}

TEST_CASE("Records of version 6 follow those of version 5, with every change that is new", "[records]") {
    const std::string added = frozen_text("campaign_6_updates_log");
    CHECK(std::ranges::includes(tags_in(added), std::set{48U, 49U, 50U}));
    const auto campaign = Campaign<>::restore(frozen_records(frozen_text("campaign_5_updates_snapshot")),
                                              frozen_records(frozen_text("campaign_5_updates_log") + added));
    CHECK(campaign.options().fixed == FixedParameters{.temperature = 1.5});
    CHECK(campaign.model()->parameters().temperature == 1.5);
    CHECK(campaign.model()->stop_share(AnnotatorId{static_cast<std::uint32_t>(campaign.sizes().annotators) - 1}) > 0.2);
    CHECK_FALSE(campaign.begin_refit().needed());
}

TEST_CASE("Records of version 6 keep a withdrawn spot check, a resumed item and a model in pieces", "[records]") {
    const std::string log = frozen_text("campaign_6_steps_log");
    CHECK(std::ranges::includes(tags_in(log), std::set{51U, 52U, 53U, 54U}));
    auto campaign = Campaign<>::restore({}, frozen_records(log));
    CHECK((campaign.spot_checks().checked == 1 && campaign.spot_checks().high < 1));
    CHECK_FALSE(campaign.begin_full_refit().needed());
    CHECK(campaign.vote(ItemId{1}, AnnotatorId{1}, ClassId{1}, 0).status == VoteStatus::counted);
}

TEST_CASE("Records of version 6 keep features, and both learned and given scores", "[records]") {
    const std::string snapshot = frozen_text("campaign_6_features_snapshot");
    CHECK(std::ranges::includes(tags_in(snapshot), std::set{55U, 56U, 57U, 58U, 59U}));
    const auto campaign = Campaign<>::restore(frozen_records(snapshot), {});
    CHECK(campaign.feature_source() == FeatureSource{"two numbers", 2});
    CHECK(std::ranges::equal(campaign.features(ItemId{1}), std::array{0.9F, -0.25F}));
    CHECK(std::ranges::equal(campaign.example_features(ExampleId{7}), std::array{0.0F, 1.0F}));
    CHECK(campaign.given_prior(ItemId{0}) == Distribution<double>(2, {{ClassId{0}, 0.75}}));
    CHECK(campaign.suggestions(ItemId{1}, 2) == std::vector{ClassId{1}, ClassId{0}});
    CHECK_FALSE(campaign.begin_refit().needed());
}

TEST_CASE("Records of version 6 keep a question that has come back", "[records]") {
    const std::string log = frozen_text("campaign_6_repeat_log");
    CHECK(tags_in(log).contains(60));
    const Session session = Campaign<>::restore({}, frozen_records(log)).next_session(AnnotatorId{0}, 0).value();
    const std::vector<Question>& questions = session.quizzes.at(0).questions;
    CHECK((questions.size() == 7 && questions.back().true_class == questions.front().true_class));
    CHECK(session.answered.at(0) == std::vector{true, false, false, false, false, false, false});
}
