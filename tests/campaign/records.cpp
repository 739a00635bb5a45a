#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("Each change is one small record with the next number", "[records]") {
    auto campaign = scene();
    const ItemId item = add_between(campaign, oak, elm);
    campaign.vote(item, ann, oak, 0);
    const auto log = campaign.take_records();
    REQUIRE(log.size() == 1 + scene_classes + scene_annotators + 2);
    for (std::size_t i = 0; i < log.size(); ++i) {
        CHECK(log[i].number == i + 1);
        CHECK(log[i].version == record_version);
        CHECK(log[i].data.size() < 256);
    }
    CHECK(campaign.last_record() == log.size());
    CHECK(campaign.take_records().empty());
}

TEST_CASE("Records restore in any order, with repeats, and keep the options", "[records]") {
    const CampaignOptions options = unusual_options();
    auto campaign = scene(options);
    const auto snapshot = campaign.snapshot();
    campaign.vote(add_between(campaign, oak, elm), ann, oak, 0);
    auto log = campaign.take_records();
    log.push_back(log.back());
    std::reverse(log.begin(), log.end());
    for (auto restored : {Campaign<>::restore(snapshot, log), Campaign<>::restore({}, log)}) {
        CHECK(restored.options() == options);
        CHECK(restored.snapshot() == campaign.snapshot());
        CHECK(restored.take_records().empty());
    }
}

TEST_CASE("Replay calls none of the host's callbacks", "[records]") {
    auto campaign = scene({}, {.fading = exponential_fading(100)});
    teach(campaign, {ann}, {oak, elm});
    add_between(campaign, oak, elm);
    const Task task = campaign.next_task(ann, 5).task.value();
    const auto refuse = [](auto&&...) -> double { throw std::runtime_error("called"); };
    const auto restored = Campaign<>::restore({}, campaign.take_records(), {.utility = refuse, .fading = refuse});
    CHECK(restored.tasks(ann, 5) == std::vector{task});
}

TEST_CASE("Large changes and snapshots come in parts, and all are needed", "[records]") {
    auto campaign = scene({.inference = Method::vibcc2});
    const Eigen::RowVectorXd row = Eigen::RowVectorXd::LinSpaced(scene_classes, 1, scene_classes) / 78;
    campaign.add_items(DistributionTable<double>(row.replicate(5000, 1)));
    auto log = campaign.take_records();
    auto snapshot = campaign.snapshot();
    REQUIRE(log.back().part == 1);
    CHECK(snapshot.at(0).data.size() == max_record_size);
    auto restored = Campaign<>::restore(snapshot, {});
    CHECK((Campaign<>::restore({}, log).snapshot() == snapshot));
    for (auto* each : {&campaign, &restored}) {
        each->set_options({.min_success = 0, .per_item = 1}, 0);
    }
    CHECK(restored.next_task(ann, 0) == campaign.next_task(ann, 0));

    log.pop_back();
    CHECK_THROWS_WITH(Campaign<>::restore({}, log), says("record 22, part 1 is missing"));
    snapshot.erase(snapshot.begin());
    CHECK_THROWS_WITH(Campaign<>::restore(snapshot, {}), says("record 22, part 0 is missing"));
}

TEST_CASE("Gaps, damage and mixed records are named", "[records]") {
    auto campaign = scene();
    const auto snapshot = campaign.snapshot();
    auto fork = campaign;
    add_between(campaign, oak, elm);
    auto log = campaign.take_records();
    const auto refused = [&](const std::string& reason) {
        CHECK_THROWS_WITH(Campaign<>::restore({}, log), says(reason));
    };
    SECTION("a gap") {
        log.erase(log.begin() + 4);
        refused("record 5, part 0 is missing");
    }
    SECTION("any changed byte") {
        for (std::uint8_t& byte : log.back().data) {
            byte ^= 0x10U;
            refused("record 22, part 0 is damaged");
            byte ^= 0x10U;
        }
    }
    SECTION("a cut or a wrong number") {
        log[3].data.resize(3);
        refused("record 4, part 0 is damaged");
        std::swap(log[1].number, log[2].number);
        refused("record 3, part 0 is damaged");
    }
    SECTION("a later release") {
        log[0].version = record_version + 1;
        refused("this release reads versions 1 to");
    }
    SECTION("two servers that both wrote") {
        fork.add_class();
        append(log, fork.take_records());
        refused("two different records have number 22");
    }
    SECTION("another campaign's log") {
        Campaign other;
        while (other.last_record() < fork.last_record()) {
            other.add_class();
        }
        CHECK_THROWS_WITH(Campaign<>::restore(other.snapshot(), log), says("record 22, part 0 does not follow from"));
    }
    SECTION("the log of a run that was rolled back") {
        add_between(fork, oak, ash);
        campaign.vote(ItemId{0}, ann, oak, 0);
        const auto later = campaign.take_records();
        CHECK_THROWS_WITH(Campaign<>::restore(fork.snapshot(), later), says("record 23, part 0 does not follow from"));
        log = fork.take_records();
        append(log, later);
        refused("record 23, part 0 does not follow from");
    }
    SECTION("data that was stored under each other's numbers") {
        std::swap(log[1].data, log[2].data);
        refused("record 2, part 0 is damaged");
    }
    SECTION("the wrong lists") {
        CHECK_THROWS_WITH(Campaign<>::restore({}, {}), says("there are no records"));
        CHECK_THROWS_WITH(Campaign<>::restore(log, {}), says("belongs to the log"));
        CHECK_THROWS_WITH(Campaign<>::restore({}, snapshot), says("belongs to a snapshot"));
    }
}

TEST_CASE("Records that one scalar type wrote open with the other", "[records]") {
    auto narrow = scene<float>();
    const ItemId item = add_between(narrow, oak, elm);
    narrow.vote(item, ann, oak, 0);
    narrow.refit(0);
    const auto wide = Campaign<double>::restore({}, narrow.take_records());
    CHECK(wide.item(item).probability == narrow.item(item).probability);
    CHECK(Campaign<float>::restore(wide.snapshot(), {}).snapshot() == narrow.snapshot());
}

TEST_CASE("Without a log, snapshots hold the same state and can start one", "[records]") {
    auto logged = scene();
    auto unlogged = scene({}, {.keep_records = false});
    for (auto* campaign : {&logged, &unlogged}) {
        campaign->vote(add_between(*campaign, oak, elm), ann, oak, 0);
        campaign->refit(0);
    }
    CHECK(unlogged.take_records().empty());
    const auto snapshot = unlogged.snapshot();
    const auto content = [](const std::vector<Record>& parts) {
        const auto& data = parts.at(0).data;
        return std::vector(data.begin() + detail::header_size, data.end() - detail::checksum_size);
    };
    CHECK(content(snapshot) == content(logged.snapshot()));
    auto resumed = Campaign<>::restore(snapshot, {});
    resumed.add_class();
    CHECK(Campaign<>::restore(snapshot, resumed.take_records()).snapshot() == resumed.snapshot());
}

TEST_CASE("A crash while snapshots are stored or deleted loses nothing", "[records]") {
    auto campaign = scene({.inference = Method::vibcc2});
    const Eigen::RowVectorXd row = Eigen::RowVectorXd::Constant(scene_classes, 1.0 / scene_classes);
    campaign.add_items(DistributionTable<double>(row.replicate(5000, 1)));
    const auto older = campaign.snapshot();
    campaign.add_annotator();
    const auto newer = campaign.snapshot();
    const auto log = campaign.take_records();
    REQUIRE(newer.size() == 2);
    const auto restored = [](const std::vector<Record>& table, std::span<const Record> changes) {
        return Campaign<>::restore(table, changes).snapshot();
    };
    CHECK((restored({older[0], older[1], newer[0], newer[1]}, {}) == newer));
    CHECK((restored({newer[0], newer[1], older[1]}, {}) == newer));
    CHECK((restored({newer[0]}, log) == newer));
    const std::vector cut_short{older[0], older[1], newer[0]};
    CHECK((restored(cut_short, std::span(log).last(1)) == newer));
    CHECK_THROWS_WITH(restored(cut_short, {}), says("record 23, part 1 is missing"));
    CHECK(Campaign<>::restore(cut_short, {}, {.keep_records = false}).last_record() == 22);
}
