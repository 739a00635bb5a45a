// Hosts hold records like these, so the fixture is never written again: a release that cannot open it is wrong.

#include "campaign/describe.hpp"
#include "campaign/frozen.hpp"
#include "campaign/scene.hpp"
#include "campaign/version4_records.hpp"
#include "campaign/version4_state.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("Records of version 4 restore whole", "[records]") {
    const auto snapshot = frozen_records(version4_snapshot);
    const auto log = frozen_records(version4_log);
    auto campaign = Campaign<>::restore(snapshot, log);
    CHECK(describe(campaign) == version4_at_end);
    CHECK(describe(Campaign<>::restore({}, log)) == version4_at_end);
    CHECK(describe(Campaign<>::restore(campaign.snapshot(), {})) == version4_at_end);
    CHECK(campaign.options() == CampaignOptions{.audit_share = 0,
                                                .min_success = 0,
                                                .session = {.sizes = {2}, .questions = 2},
                                                .validate_without_votes = false,
                                                .give_up_early = false,
                                                .fixed = {.temperature = 1.5},
                                                .budget = 90,
                                                .training_patience = 70,
                                                .idle_time = 50});

    CHECK(
        std::ranges::equal(campaign.retired_parameters(), std::array{std::pair<std::string, double>("difficulty", 1)}));

    // Cat is banned. Their vote on item 3 was for a class that has since been merged.
    campaign.lift_ban(cat, 2000);
    CHECK(campaign.votes(ItemId{3}) == std::vector<Vote>{{cat, ash}});
    CHECK(campaign.annotator(cat).quiz_answers == 2);
    campaign.refit(2000);
    auto longer = log;
    append(longer, campaign.take_records());
    CHECK(Campaign<>::restore(snapshot, longer).snapshot() == campaign.snapshot());
}

TEST_CASE("They hold every kind of change that is new in it", "[records]") {
    const auto tags = tags_in(version4_log);
    CHECK(std::distance(tags.find(29), tags.end()) == 18);
}
