// Hosts hold records like these, so the fixture is never written again: a release that cannot open it is wrong.

#include "campaign/describe.hpp"
#include "campaign/frozen.hpp"
#include "campaign/scene.hpp"
#include "campaign/version5_records.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("Records of version 5 keep the time since which each item has waited", "[records]") {
    const auto snapshot = GENERATE(frozen_records(version5_snapshot), std::vector<Record>());
    auto campaign = Campaign<>::restore(snapshot, frozen_records(version5_log));
    CHECK(campaign.votes(ItemId{2}) == std::vector<Vote>{{bob, oak}});
    CHECK(campaign.refit(8).needs_expert.empty());
    CHECK(campaign.refit(9).needs_expert == std::vector{ItemId{0}});
    CHECK(campaign.refit(11).needs_expert == std::vector{ItemId{1}});
}

TEST_CASE("A campaign of version 5 with every kind of change restores whole, and goes on", "[records]") {
    CHECK(tags_in(frozen_text("campaign_5_log") + frozen_text("campaign_5_snapshot")).size() == 47);
    const auto snapshot = GENERATE(frozen_records(frozen_text("campaign_5_snapshot")), std::vector<Record>());
    auto log = frozen_records(frozen_text("campaign_5_log"));
    auto campaign = Campaign<>::restore(snapshot, log);
    CHECK(without_new_sessions(describe(campaign)) == without_new_sessions(frozen_text("campaign_5_state")));
    CHECK(without_new_sessions(describe(Campaign<>::restore(campaign.snapshot(), {}))) ==
          without_new_sessions(frozen_text("campaign_5_state")));

    campaign.lift_ban(AnnotatorId{6}, 5000);
    campaign.refit(5000);
    CHECK(campaign.model()->save() ==
          infer_pooled(campaign.evidence(), {.fixed = campaign.options().fixed}).model->save());
    append(log, campaign.take_records());
    CHECK(Campaign<>::restore(snapshot, log).snapshot() == campaign.snapshot());
}

TEST_CASE("The incremental refits of version 5 are taken into today's model", "[records]") {
    auto campaign = Campaign<>::restore(frozen_records(frozen_text("campaign_5_updates_snapshot")),
                                        frozen_records(frozen_text("campaign_5_updates_log")));
    CHECK(campaign.options().fixed == FixedParameters{.quiz_weight = 0.25});
    const std::vector<std::pair<std::string, double>> retired{{"ease_odds", 1}, {"sibling_strength", 50}};
    CHECK(std::ranges::equal(Campaign<>::restore(campaign.snapshot(), {}).retired_parameters(), retired));
    const PooledModel<double> converted = *campaign.model();
    const auto labels = campaign.posteriors();

    const Refit fit = campaign.begin_refit().fit();
    CHECK_FALSE(fit.incremental());
    campaign.apply(fit, 5000);
    for (std::uint32_t id = 0; id < campaign.sizes().items; ++id) {
        CHECK(campaign.posteriors()[ItemId{id}].top().label == labels[ItemId{id}].top().label);
    }
    for (std::uint32_t id = 0; id < campaign.sizes().annotators; ++id) {
        CHECK(converted.stop_share(AnnotatorId{id}) == campaign.model()->stop_share(AnnotatorId{id}));
    }
    campaign.set_options(campaign.options(), 5000);
    CHECK(campaign.retired_parameters().empty());
}
