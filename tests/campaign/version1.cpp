// Hosts hold records like these, so the fixture is never written again: a release that cannot open it is wrong.

#include <set>
#include <sstream>
#include <string>

#include "campaign/describe.hpp"
#include "campaign/scene.hpp"
#include "campaign/version1_records.hpp"
#include "campaign/version1_state.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Reads "number part version", then data in hexadecimal up to a full stop, for each record.
std::vector<Record> frozen_records(const char* text) {
    std::vector<Record> records;
    std::istringstream in(text);
    for (Record record; in >> record.number >> record.part >> record.version; record = {}) {
        for (std::string digits; in >> digits && digits != ".";) {
            for (std::size_t at = 0; at < digits.size(); at += 2) {
                record.data.push_back(static_cast<std::uint8_t>(std::stoi(digits.substr(at, 2), nullptr, 16)));
            }
        }
        records.push_back(record);
    }
    return records;
}

}  // namespace

TEST_CASE("Records of version 1 restore whole", "[records]") {
    const auto snapshot = frozen_records(version1_snapshot);
    const auto log = frozen_records(version1_log);
    CHECK(describe(Campaign<>::restore(snapshot, {})) == version1_at_snapshot);
    CHECK(Campaign<>::restore({}, std::span(log).first(1)).options() == unusual_options());

    auto campaign = Campaign<>::restore(snapshot, log);
    CHECK(describe(campaign) == version1_at_end);
    CHECK(describe(Campaign<>::restore(campaign.snapshot(), {})) == version1_at_end);
    CHECK(Campaign<>::restore({}, log).snapshot() == campaign.snapshot());

    // It goes on from there, with the stored model, and its new records join the old.
    auto longer = log;
    CHECK(campaign.vote(add_between(campaign, oak, elm), ann, elm, 9).status == VoteStatus::counted);
    campaign.refit(9);
    append(longer, campaign.take_records());
    CHECK(Campaign<>::restore(snapshot, longer).snapshot() == campaign.snapshot());
}

TEST_CASE("The records of version 1 hold every kind of change that it has", "[records]") {
    std::set<std::uint32_t> tags;
    for (const char* text : {version1_snapshot, version1_log}) {
        for (const Record& record : frozen_records(text)) {
            detail::ByteReader reader(std::span(record.data).subspan(detail::header_size));
            while (reader.left().size() > detail::checksum_size) {
                detail::read_change<double>(reader, [&](const auto& change) { tags.insert(change.tag); });
            }
        }
    }
    CHECK(tags.size() == 18);
}
