// Hosts hold records like these, so the fixture is never written again: a release that cannot open it is wrong.

#include "campaign/describe.hpp"
#include "campaign/frozen.hpp"
#include "campaign/scene.hpp"
#include "campaign/version1_records.hpp"
#include "campaign/version1_state.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("Records of version 1 restore whole", "[records]") {
    const auto snapshot = frozen_records(version1_snapshot);
    const auto log = frozen_records(version1_log);
    std::string at_snapshot = version1_at_snapshot;  // Its posteriors are an earlier model's, so a refit is now due.
    at_snapshot.replace(at_snapshot.find("needed 0"), 8, "needed 1");
    CHECK(describe(Campaign<>::restore(snapshot, {})) == at_snapshot);
    CHECK(Campaign<>::restore({}, std::span(log).first(1)).options() == unusual_options());

    auto campaign = Campaign<>::restore(snapshot, log);
    CHECK(describe(campaign) == version1_at_end);
    CHECK(describe(Campaign<>::restore(campaign.snapshot(), {})) == version1_at_end);
    CHECK(without_checksums(Campaign<>::restore({}, log).snapshot()) == without_checksums(campaign.snapshot()));

    // It goes on from there, with the stored model, and its new records join the old.
    auto longer = log;
    CHECK(campaign.vote(add_between(campaign, oak, elm), ann, elm, 9).status == VoteStatus::counted);
    campaign.refit(9);
    append(longer, campaign.take_records());
    CHECK(Campaign<>::restore(snapshot, longer).snapshot() == campaign.snapshot());
}

TEST_CASE("The records of version 1 hold every kind of change that it has", "[records]") {
    CHECK(tags_in(std::string(version1_snapshot) + version1_log).size() == 18);
}
