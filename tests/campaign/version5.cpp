// Hosts hold records like these, so the fixture is never written again: a release that cannot open it is wrong.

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
