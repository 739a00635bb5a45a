// Hosts hold records like these, so the fixture is never written again: a release that cannot open it is wrong.

#include "campaign/describe.hpp"
#include "campaign/frozen.hpp"
#include "campaign/scene.hpp"
#include "campaign/version2_records.hpp"
#include "campaign/version2_state.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("Records of version 2 restore whole", "[records]") {
    const auto snapshot = frozen_records(version2_snapshot);
    const auto log = frozen_records(version2_log);
    CHECK(describe(Campaign<>::restore(snapshot, {})) == version2_at_snapshot);

    auto campaign = Campaign<>::restore(snapshot, log);
    CHECK(describe(campaign) == version2_at_end);
    CHECK(describe(Campaign<>::restore(campaign.snapshot(), {})) == version2_at_end);
    CHECK(without_checksums(Campaign<>::restore({}, log).snapshot()) == without_checksums(campaign.snapshot()));

    // It goes on from there, and its new records join the old.
    auto longer = log;
    CHECK(campaign.vote(add_between(campaign, oak, elm), ann, elm, 9, {.shown = oak}).status == VoteStatus::counted);
    campaign.refit(9);
    append(longer, campaign.take_records());
    CHECK(Campaign<>::restore(snapshot, longer).snapshot() == campaign.snapshot());
}
