#include <future>
#include <mutex>
#include <shared_mutex>

#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Item i is of class i % 4. The classifier leans to it, and three annotators who are rarely wrong have voted.
template <class Scalar = double>
Campaign<Scalar> voted_scene(const CampaignOptions& options = {}) {
    auto campaign = scene<Scalar>(options);
    for (std::uint32_t i = 0; i < 200; ++i) {
        const ItemId item = add_between(campaign, ClassId{i % 4}, ClassId{(i + 1) % 4}, 0.7);
        for (std::uint32_t voter = 0; voter < 3; ++voter) {
            const bool slip = (i + 7 * voter) % 50 == 0;
            campaign.vote(item, AnnotatorId{voter}, ClassId{(slip ? i + 1 : i) % 4}, 0);
        }
    }
    return campaign;
}

}  // namespace

TEMPLATE_TEST_CASE("A refit gives every item what inference gives", "[refit]", float, double) {
    const Method method = GENERATE(Method::pooled, Method::vibcc2, Method::vibcc, Method::majority);
    auto campaign = voted_scene<TestType>({.threshold = 0.95, .inference = method});
    const auto open_before = campaign.items(ItemStatus::open);
    const Update update = campaign.refit(0);
    const auto expected = infer(campaign.evidence(), {.method = method}).posterior;
    CHECK((campaign.posteriors().to_dense() - expected.to_dense()).cwiseAbs().maxCoeff() <= 1e-3);
    CHECK(campaign.model().has_value() == (method == Method::pooled));

    std::vector<Settled> sure;
    for (const ItemId item : open_before) {
        if (expected[item].top().probability >= TestType(0.95)) {
            sure.push_back({item, expected[item].top().label});
        }
    }
    CHECK(update.validated == sure);
    CHECK(update.feedback.size() == 3 * sure.size());
    CHECK(campaign.counts().validated > 150);
    CHECK_FALSE(campaign.begin_refit().needed());
    CHECK(changes_nothing(campaign, [&] {
        CHECK(campaign.refit(1) == Update{});
        CHECK(campaign.apply(campaign.begin_refit().fit(), 1) == Update{});
    }));
}

TEST_CASE("A refit that finds the classifier overconfident reopens what it had validated", "[refit]") {
    auto campaign = scene({.threshold = 0.95, .audit_share = 0});
    teach(campaign, {ann, bob, cat}, {oak, elm});
    const ItemId unvoted = add_between(campaign, oak, elm, 0.9995);
    REQUIRE(campaign.item(unvoted).status == ItemStatus::validated);
    for (int i = 0; i < 300; ++i) {
        const ItemId item = add_between(campaign, oak, elm, 0.9995);
        for (const AnnotatorId annotator : {ann, bob, cat}) {
            campaign.vote(item, annotator, i % 3 == 0 ? elm : oak, 0);
        }
    }
    CHECK(campaign.refit(0).reopened.at(0) == unvoted);
    CHECK(campaign.item(unvoted).status == ItemStatus::open);
}

TEST_CASE("Applying a fit keeps what came in meanwhile", "[refit]") {
    auto campaign = voted_scene();
    const ItemId item = add_between(campaign, oak, elm);
    const ItemId labelled = add_between(campaign, oak, elm);
    const RefitJob job = campaign.begin_refit();
    campaign.vote(item, ann, elm, 0);
    campaign.set_expert_label(labelled, yew, 0);
    const ClassId new_class = campaign.add_class();
    const ItemId new_item = add_between(campaign, new_class, oak);
    campaign.vote(new_item, campaign.add_annotator(), new_class, 0);

    const Refit fit = job.fit();
    campaign.apply(fit, 0);
    for (const ItemId changed : {item, new_item}) {
        const auto prior = campaign.evidence().priors()[changed];
        CHECK(campaign.posteriors()[changed] == campaign.model()->rescore(changed, prior, campaign.votes(changed)));
    }
    CHECK(campaign.item(item).label == elm);
    CHECK(campaign.item(labelled).label == yew);
    CHECK(campaign.begin_refit().needed());
    CHECK(changes_nothing(campaign, [&] { campaign.apply(fit, 0); }));

    campaign.refit(0);
    CHECK(changes_nothing(campaign, [&] {
        CHECK_THROWS_WITH(campaign.apply(fit, 0), says("must not be older than the current model"));
    }));
}

TEST_CASE("A fit for another campaign or method is refused", "[refit]") {
    auto campaign = voted_scene();
    const Refit fit = campaign.begin_refit().fit();
    CHECK_THROWS_WITH(scene().apply(fit, 0), says("does not match this campaign"));
    CHECK_THROWS_WITH(campaign.refit(0, {.threads = 0}), says("threads is 0"));
    campaign.set_options(paper_policy(), 0);
    CHECK_THROWS_WITH(campaign.apply(fit, 0), says("the inference method has changed"));
}

TEST_CASE("A full refit does not depend on the one before", "[refit]") {
    auto campaign = voted_scene();
    campaign.refit(0);
    campaign.vote(ItemId{1}, dan, elm, 0);
    CHECK(
        (campaign.begin_full_refit().fit().result().value().posterior == infer_pooled(campaign.evidence()).posterior));
}

TEST_CASE("After a full refit the statuses follow from the evidence alone", "[refit]") {
    auto campaign = scene({.audit_share = 0, .public_labels = false});
    add_voted_items(campaign, 600);
    campaign.refit(0);
    const auto before = campaign.items(ItemStatus::validated);
    for (std::size_t checked = 0; checked < 100; ++checked) {  // One spot check in 25 fails.
        const ItemId item = before.at(checked);
        campaign.set_expert_label(item, checked % 25 == 0 ? ClassId{7} : campaign.item(item).label, 0,
                                  Selection::random);
    }
    campaign.refit(0, {.warm = false});
    const auto validated = campaign.items(ItemStatus::validated);
    CHECK(validated.size() < before.size() - 100);
    CHECK(std::ranges::all_of(validated, [&](ItemId item) { return campaign.item(item).probability >= 0.99; }));
    const auto counts = campaign.counts();
    campaign.ban(ann, 0);
    campaign.lift_ban(ann, 0);
    campaign.refit(0, {.warm = false});
    CHECK(campaign.items(ItemStatus::validated) == validated);
    CHECK(campaign.counts() == counts);
}

TEST_CASE("Votes and reads go on during a fit on another thread", "[refit][threads]") {
    auto campaign = voted_scene();
    std::shared_mutex mutex;
    const auto refit_often = [&] {
        for (int round = 0; round < 5; ++round) {
            const RefitJob job = [&] {
                const std::shared_lock lock(mutex);
                return campaign.begin_refit();
            }();
            const Refit fit = job.fit({.threads = 2});
            const std::unique_lock lock(mutex);
            campaign.apply(fit, 0);
        }
    };
    auto refits = std::async(std::launch::async, refit_often);
    for (std::uint32_t i = 0; i < 200; ++i) {
        if (i % 20 == 0) {
            const std::shared_lock lock(mutex);
            CHECK_FALSE(campaign.snapshot().empty());
        }
        const std::unique_lock lock(mutex);
        campaign.vote(ItemId{i}, dan, ClassId{i % 4}, 0);
    }
    refits.get();
    CHECK(VoteTable(campaign.evidence()).size() == 800);
    CHECK((Campaign<>::restore({}, campaign.take_records()).snapshot() == campaign.snapshot()));
}

TEST_CASE("Const calls run together without a lock", "[refit][threads]") {
    auto live = voted_scene();
    live.refit(0);
    live.vote(ItemId{0}, dan, oak, 0);
    const auto campaign = Campaign<>::restore({}, live.take_records());
    const auto read_all = [&campaign] {
        Random random(1);
        const ItemId item{3};
        return std::tuple(campaign.snapshot(), campaign.begin_refit().fit().result()->posterior, campaign.counts(),
                          campaign.item(item), campaign.votes(item), campaign.items(ItemStatus::open),
                          campaign.tasks(ann, 0), campaign.annotator(bob), campaign.ranking(3), campaign.spot_checks(),
                          campaign.sample_validated(5, random),
                          campaign.model()->score(campaign.evidence().priors()[item], {}).top());
    };
    auto first = std::async(std::launch::async, read_all);
    auto second = std::async(std::launch::async, read_all);
    const auto third = read_all();
    CHECK((first.get() == third));
    CHECK((second.get() == third));
}

TEST_CASE("A fit outlives its campaign and applies to the restored one", "[refit]") {
    std::optional campaign(voted_scene());
    const auto log = campaign->take_records();
    const RefitJob job = campaign->begin_refit();
    const Update expected = campaign->refit(0);
    campaign.reset();
    CHECK(Campaign<>::restore({}, log).apply(job.fit(), 0) == expected);
}

TEST_CASE("A fit of other evidence is refused, whatever its size and age", "[refit]") {
    auto campaign = voted_scene();
    auto fork = campaign;
    const Refit shared = fork.begin_refit().fit();
    campaign.vote(ItemId{0}, dan, oak, 0);
    fork.vote(ItemId{0}, dan, elm, 0);
    const Refit foreign = fork.begin_refit().fit();
    campaign.vote(ItemId{1}, dan, elm, 0);
    auto restored = Campaign<>::restore(campaign.snapshot(), {});
    for (auto* each : {&campaign, &restored}) {
        CHECK(changes_nothing(
            *each, [&] { CHECK_THROWS_WITH(each->apply(foreign, 0), says("does not match this campaign")); }));
        each->apply(shared, 0);
        CHECK(each->model());
    }
}

TEST_CASE("A fit that was stopped is finished by the next", "[refit]") {
    auto campaign = voted_scene();
    const RefitOptions impatient{.progress = [](const Progress& /*progress*/) { return false; }};
    const Refit stopped = campaign.begin_refit().fit(impatient);
    REQUIRE_FALSE(stopped.result().value().converged);
    campaign.apply(stopped, 0);
    CHECK(changes_nothing(campaign, [&] { campaign.apply(stopped, 0); }));
    CHECK(Campaign<>::restore(campaign.snapshot(), {}).begin_refit().needed());
    CHECK_FALSE(changes_nothing(campaign, [&] { campaign.refit(0, impatient); }));
    CHECK_FALSE(changes_nothing(campaign, [&] { campaign.refit(0); }));
    CHECK_FALSE(campaign.begin_refit().needed());
    CHECK(changes_nothing(campaign, [&] { campaign.apply(stopped, 0); }));
}

TEST_CASE("A fit that is applied in steps ends as one that is applied at once", "[refit]") {
    auto stepped = voted_scene();
    const auto fit = stepped.begin_refit().fit();
    stepped.vote(ItemId{150}, dan, yew, 0);
    auto whole = stepped;
    const Update expected = whole.apply(fit, 0);
    REQUIRE(!expected.validated.empty());
    std::vector<Settled> validated;
    std::size_t calls = 0;
    ApplySteps steps{.items = 30};
    for (; !steps.finished; ++calls) {
        std::ranges::copy(stepped.apply(fit, 0, steps).validated, std::back_inserter(validated));
    }
    CHECK(calls == steps.pieces + 7);
    CHECK(validated == expected.validated);
    CHECK(stepped.posteriors() == whole.posteriors());
    CHECK(stepped.ranking(4) == whole.ranking(4));
    ApplySteps empty{.items = 0};
    CHECK_THROWS_WITH(stepped.apply(fit, 0, empty), Catch::Contains("the items of a step"));
}

TEST_CASE("A large model is stored a piece at a time, and restores from any moment", "[refit]") {
    auto campaign = voted_scene();
    const auto fit = campaign.begin_refit().fit();
    auto whole = campaign;
    whole.apply(fit, 0);
    std::vector<Record> log = campaign.take_records();
    ApplySteps steps{.items = 2};
    campaign.apply(fit, 0, steps);
    campaign.apply(fit, 0, steps);
    REQUIRE((steps.pieces == 2 && !campaign.model()));
    const std::vector<Record> snapshot = campaign.snapshot();
    std::size_t most_bytes = 2100;
    SECTION("alone") {}
    SECTION("in turns with other steps, whose pieces do not fit") {
        ApplySteps others{.items = 1};
        campaign.apply(fit, 0, others);
        campaign.apply(fit, 0, others);
        most_bytes = max_record_size;
    }
    while (!steps.finished) {
        campaign.apply(fit, 0, steps);
    }
    for (const Record& record : campaign.take_records()) {
        CHECK(record.data.size() <= most_bytes);
        log.push_back(record);
    }
    for (const auto& restored : {campaign, Campaign<>::restore({}, log), Campaign<>::restore(snapshot, log)}) {
        CHECK(restored.model()->save() == whole.model()->save());
        CHECK(restored.posteriors() == whole.posteriors());
    }
}

TEST_CASE("What happens between two steps is kept, and a fit that is left half applied is done again", "[refit]") {
    auto campaign = voted_scene();
    const auto fit = campaign.begin_refit().fit();
    auto whole = campaign;
    whole.apply(fit, 0);
    ApplySteps steps{.items = 100};
    campaign.apply(fit, 0, steps);
    const ItemId late{199};
    SECTION("a vote") {
        campaign.vote(late, dan, oak, 0);
        whole.vote(late, dan, oak, 0);
        campaign.apply(fit, 0, steps);
        CHECK(campaign.posteriors()[late] == whole.posteriors()[late]);
    }
    SECTION("a ban") {
        campaign.ban(ann, 0);
        const auto after_ban = campaign.item(late);
        campaign.apply(fit, 0, steps);
        CHECK(steps.finished);
        CHECK(campaign.item(late) == after_ban);
    }
    SECTION("a crash") {
        campaign = Campaign<>::restore({}, campaign.take_records());
        REQUIRE(campaign.item(late) != whole.item(late));
        campaign.refit(0);
        CHECK(campaign.item(late) == whole.item(late));
        CHECK_FALSE(campaign.begin_full_refit().needed());
    }
}
