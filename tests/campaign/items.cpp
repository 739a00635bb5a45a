#include <cmath>

#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEMPLATE_TEST_CASE("Agreeing votes validate an item, and its voters hear of it", "[items]", float, double) {
    auto campaign = scene<TestType>({.inference = GENERATE(Method::pooled, Method::vibcc2)});
    teach(campaign, {ann, bob, cat, dan}, {oak, elm});
    const ItemId item = add_between(campaign, oak, elm, 0.8);
    const double before = campaign.posteriors()[item][elm];
    CHECK(campaign.vote(item, ann, elm, 0) == VoteResult{VoteStatus::counted});
    CHECK(campaign.posteriors()[item][elm] > before);

    const Update update = vote_until_settled(campaign, item, elm);
    CHECK(update.validated == std::vector<Settled>{{item, elm}});
    CHECK(campaign.item(item).probability >= TestType(0.99));
    CHECK(campaign.counts() == ItemCounts{.validated = 1});
    REQUIRE(update.feedback.size() == campaign.item(item).voters);
    CHECK(update.feedback[0] == Feedback{ann, item, elm, points_per_vote});
    CHECK(campaign.annotator(ann).points == 2 * points_per_answer + points_per_vote);
    CHECK(campaign.skills().practice(ann)[1].right == 31);
}

TEST_CASE("A repeated vote changes nothing and a changed one replaces the earlier", "[items]") {
    auto campaign = scene({.inference = GENERATE(Method::pooled, Method::vibcc2)});
    teach(campaign, {ann}, {oak, elm});
    const ItemId item = add_between(campaign, oak, elm, 0.9);
    auto direct = campaign;
    campaign.vote(item, ann, std::vector{elm, oak}, 0);
    CHECK(changes_nothing(campaign, [&] {
        CHECK(campaign.vote(item, ann, std::vector{oak, elm}, 1).status == VoteStatus::repeated);
    }));
    CHECK(campaign.vote(item, ann, elm, 2).status == VoteStatus::replaced);
    direct.vote(item, ann, elm, 2);
    CHECK(std::ranges::equal(campaign.votes(item), std::vector<Vote>{{ann, elm, 1}}));
    CHECK(campaign.posteriors() == direct.posteriors());
    CHECK(campaign.annotator(ann).votes == 1);
}

TEST_CASE("A bare label validates nothing in a new campaign", "[items]") {
    auto campaign = scene({.threshold = 0.9});
    DistributionTable<double> priors(1, scene_classes);
    priors.set(ItemId{0}, Distribution<double>(scene_classes, {{oak, 1}}));
    CHECK(campaign.add_items(priors).validated.empty());
    campaign.refit(0);
    CHECK(campaign.counts().validated == 0);
}

TEST_CASE("A sure classifier validates without votes, and a share of those is audited", "[items]") {
    auto campaign = scene({.threshold = 0.9, .audit_share = 0.25});
    DistributionTable<double> priors(400, scene_classes);
    for (std::uint32_t row = 0; row < priors.items(); ++row) {
        priors.set(ItemId{row}, Distribution<double>(scene_classes, {{oak, 0.9999}}));
    }
    CHECK(campaign.add_items(priors).validated.size() == 400);
    const std::size_t audits = campaign.counts().under_audit;
    CHECK_THAT(static_cast<double>(audits), near(100, 25));

    teach(campaign, {ann, bob}, {oak, elm});
    const ItemId audited = campaign.next_task(ann, 0).task.value().item;
    CHECK(campaign.item(audited).under_audit);
    CHECK(campaign.vote(audited, ann, oak, 0).update == Update{});
    const Update confirmed = campaign.vote(audited, bob, oak, 0).update;
    CHECK(confirmed.validated.empty());
    CHECK(confirmed.feedback.size() == 2);
    CHECK(campaign.counts() == ItemCounts{.validated = 400, .under_audit = audits - 1});
}

TEST_CASE("An audit that disagrees reopens its item", "[items]") {
    auto campaign = scene({.audit_share = 1, .audit_votes = 1, .inference = Method::vibcc2});
    const ItemId item = add_between(campaign, oak, elm, 0.995);
    campaign.add_quiz_answer({ann, elm, {elm}}, 0);
    REQUIRE(campaign.item(item).under_audit);
    CHECK(campaign.vote(item, ann, elm, 0).update == Update{.reopened = {item}});
    CHECK(campaign.counts() == ItemCounts{.open = 1});
}

TEST_CASE("A validated item reopens only when it is clearly below the threshold", "[items]") {
    auto campaign = scene({.audit_share = 0, .inference = Method::vibcc2});
    const ItemId item = add_between(campaign, oak, elm, 0.995);
    const auto prior = [](ClassId label, double sure) { return Distribution<double>(scene_classes, {{label, sure}}); };
    CHECK(campaign.set_prior(item, prior(oak, 0.975), 0) == Update{});
    CHECK(campaign.set_prior(item, prior(oak, 0.965), 0) == Update{.reopened = {item}});
    CHECK(campaign.set_prior(item, prior(oak, 0.985), 0) == Update{});
    CHECK(campaign.set_options({.threshold = 0.98, .inference = Method::vibcc2}, 0).validated.size() == 1);
    CHECK(campaign.set_prior(item, prior(elm, 1), 0) == Update{.reopened = {item}, .validated = {{item, elm}}});
    CHECK(changes_nothing(campaign, [&] { campaign.set_prior(item, prior(elm, 1), 0); }));
}

TEST_CASE("With min_votes a sure item waits for another voter, and is offered to one", "[items]") {
    auto campaign = scene({.min_votes = 2, .inference = Method::vibcc2});
    teach(campaign, {ann, bob}, {oak, elm});
    add_between(campaign, oak, elm, 0.9);
    const ItemId item = add_between(campaign, oak, elm, 0.9);
    CHECK(campaign.vote(item, ann, oak, 0).update == Update{});
    REQUIRE(campaign.item(item).probability > 0.99);
    CHECK(campaign.next_task(bob, 0).task.value().item == item);
    CHECK(campaign.vote(item, bob, oak, 0).update.validated == std::vector<Settled>{{item, oak}});
    CHECK(campaign.vote(add_between(campaign, oak, elm, 1), ann, oak, 0).update.reopened.empty());
}

TEST_CASE("An item with hundreds of voters keeps every vote and follows them", "[items]") {
    constexpr std::uint32_t voters = 300;
    auto campaign = scene({.threshold = 1, .max_votes = voters});
    const ItemId item = add_between(campaign, oak, elm);
    while (campaign.sizes().annotators < voters) {
        campaign.add_annotator();
    }
    const auto voter = [](std::uint32_t turn) { return AnnotatorId{turn * 7 % voters}; };
    for (std::uint32_t turn = 0; turn < voters; ++turn) {
        campaign.vote(item, voter(turn), std::vector{oak, ash}, 0);
    }
    const auto prior = campaign.evidence().priors()[item];
    CHECK(campaign.item(item).status == ItemStatus::needs_expert);
    CHECK_THAT(campaign.item(item).probability,
               near(PooledModel<double>().score(prior, campaign.votes(item)).top().probability));
    for (std::uint32_t turn = 0; turn < voters; ++turn) {
        REQUIRE(campaign.vote(item, voter(turn), elm, 0).status == VoteStatus::replaced);
        REQUIRE(campaign.vote(item, voter(turn), elm, 0).status == VoteStatus::repeated);
    }
    CHECK(campaign.item(item).label == elm);
    CHECK(campaign.item(item).voters == voters);
    CHECK(std::ranges::equal(campaign.votes(item), VoteTable(campaign.evidence())[item]));

    auto restored = Campaign<>::restore(campaign.snapshot(), {});
    const Update update = campaign.set_expert_label(item, elm, 0);
    CHECK(update.feedback.size() == voters);
    CHECK(restored.set_expert_label(item, elm, 0) == update);
    CHECK((restored.snapshot() == campaign.snapshot()));
}

TEST_CASE("An item that reaches the cap undecided needs an expert", "[items]") {
    auto campaign = scene({.max_votes = 2});
    const ItemId item = add_between(campaign, oak, elm);
    campaign.vote(item, ann, oak, 0);
    CHECK(campaign.vote(item, bob, std::vector{elm, ash}, 0).update == Update{.needs_expert = {item}});
    CHECK(campaign.items(ItemStatus::needs_expert) == std::vector{item});
    CHECK(campaign.next_task(cat, 0).reason == NoTask::nothing_open);
    CHECK(changes_nothing(campaign, [&] { CHECK(campaign.vote(item, cat, oak, 0).status == VoteStatus::no_room); }));

    const Update update = campaign.set_expert_label(item, elm, 0);
    CHECK(update.validated == std::vector<Settled>{{item, elm}});
    CHECK(update.feedback == std::vector<Feedback>{{ann, item, elm, 0}, {bob, item, elm, points_per_vote / 2}});
    CHECK(campaign.item(item) == ItemReport<double>{item, ItemStatus::known, elm, 1, false, 2, 0});
    CHECK(campaign.evidence().known(item) == elm);

    CHECK(campaign.set_expert_label(item, std::nullopt, 0) == Update{.reopened = {item}, .needs_expert = {item}});
    CHECK(campaign.annotator(bob).points == 0);
    CHECK(campaign.skills().practice(bob).empty());
}

TEST_CASE("An expert overturns a label, and theirs holds against votes and refits", "[items]") {
    auto campaign = scene();
    teach(campaign, {ann, bob, cat, dan}, {oak, elm});
    const ItemId item = add_between(campaign, oak, elm);
    vote_until_settled(campaign, item, oak);
    const Update update = campaign.set_expert_label(item, yew, 0);
    CHECK(update.reopened == std::vector{item});
    CHECK(update.feedback.at(0) == Feedback{ann, item, yew, 0});
    CHECK(campaign.annotator(ann).points == 2 * points_per_answer);
    CHECK(changes_nothing(campaign, [&] { campaign.set_expert_label(item, yew, 1); }));

    const AnnotatorId late{scene_annotators - 1};
    CHECK(campaign.vote(item, late, oak, 0).update == Update{.feedback = {{late, item, yew, 0}}});
    campaign.refit(0);
    CHECK(campaign.posteriors()[item][yew] == 1);
}

TEST_CASE("Only randomly sampled expert labels count towards precision", "[items]") {
    auto campaign = scene({.inference = Method::vibcc2});
    for (int i = 0; i < 30; ++i) {
        add_between(campaign, oak, elm, i < 25 ? 1 : 0.6);
    }
    campaign.set_expert_label(ItemId{0}, elm, 0);
    campaign.set_expert_label(ItemId{29}, elm, 0, Selection::random);  // It was open, so nothing had been claimed.
    CHECK(campaign.spot_checks() == SpotChecks{0, 0, 0, 1});

    Random random(1);
    CHECK(campaign.sample_validated(100, random).size() == 24);
    const auto sample = campaign.sample_validated(20, random);
    for (const ItemId item : sample) {
        campaign.set_expert_label(item, item == sample[0] ? elm : oak, 0, Selection::random);
    }
    const SpotChecks checks = campaign.spot_checks();
    CHECK(checks.checked == 20);
    CHECK(checks.right == 19);
    CHECK_THAT(checks.low, near(0.751267, 1e-6));  // SciPy's binomtest(19, 20).proportion_ci().
    CHECK_THAT(checks.high, near(0.998735, 1e-6));

    campaign.set_expert_label(sample[0], std::nullopt, 0);
    campaign.set_expert_label(sample[1], std::nullopt, 0);
    campaign.remove_item(sample[2], 0);
    CHECK(campaign.spot_checks() == checks);
    CHECK(Campaign<>::restore(campaign.snapshot(), {}).spot_checks() == checks);
    campaign.set_expert_label(sample[0], oak, 0);
    CHECK(campaign.spot_checks().right == 20);
}

TEST_CASE("A spot check that the expert cannot decide widens the interval on both sides", "[items]") {
    auto campaign = scene({.inference = Method::vibcc2});
    Taxonomy tree(campaign.sizes().classes);
    const GroupId oaks = tree.add_group();
    const GroupId elms = tree.add_group();
    tree.set_parent(oak, oaks);
    tree.set_parent(elm, elms);
    campaign.set_taxonomy(tree, 0);
    for (const Taxon verdict : {Taxon(oak), Taxon(oaks), Taxon(), Taxon(elms)}) {
        campaign.set_expert_taxon(add_between(campaign, oak, elm, 1), verdict, 0, Selection::random);
    }
    const SpotChecks checks = campaign.spot_checks();
    CHECK(std::array{checks.checked, checks.right, checks.undecided} == std::array<std::size_t, 3>{4, 1, 2});
    CHECK_THAT(checks.low, near(1 - std::pow(0.975, 0.25), 1e-9));
    CHECK_THAT(checks.high, near(std::pow(0.975, 0.25), 1e-9));
}

TEST_CASE("An item that is resumed keeps its votes and takes as many again", "[items]") {
    auto campaign = scene({.max_votes = 1});
    const ItemId item = add_between(campaign, oak, elm, 0.5);
    CHECK(campaign.resume(item, 0) == Update());
    campaign.vote(item, ann, oak, 0);
    CHECK(campaign.vote(item, bob, elm, 0).status == VoteStatus::no_room);
    CHECK(campaign.resume(item, 0).resumed == std::vector{item});
    campaign.refit(0);
    campaign = Campaign<>::restore(campaign.snapshot(), {});
    CHECK(campaign.item(item).status == ItemStatus::open);
    CHECK(campaign.vote(item, bob, elm, 0).update.needs_expert == std::vector{item});
    CHECK(campaign.votes(item).size() == 2);
}

TEST_CASE("Items, classes and annotators come in any order", "[items]") {
    Campaign campaign;
    const ItemId item = campaign.add_item().item;
    const AnnotatorId annotator = campaign.add_annotator();
    CHECK(campaign.refit(0) == Update{});
    campaign.add_class();
    campaign.refit(0);
    CHECK(campaign.item(item).status == ItemStatus::open);  // One class so far is no evidence for it.
    campaign.add_class();
    campaign.refit(0);
    const ClassId late = campaign.add_class();
    CHECK(campaign.next_task(annotator, 0).task.value().item == item);
    campaign.vote(item, annotator, late, 0);
    CHECK(campaign.item(item).label == late);
    campaign.add_item(campaign.posteriors()[item]);
    campaign.add_items(campaign.evidence().priors());
    CHECK(campaign.sizes() == Sizes{3, 4, 1});
    CHECK(campaign.item(ItemId{3}).label == late);
}

TEST_CASE("A long list of classes is cut without losing mass", "[items]") {
    Campaign campaign({.inference = Method::vibcc2});
    while (campaign.sizes().classes < 100) {
        campaign.add_class();
    }
    campaign.add_items(DistributionTable<double>(Eigen::RowVectorXd::LinSpaced(100, 1, 100) / 5050));
    CHECK(campaign.posteriors().listed() == 32);
    CHECK(campaign.evidence().priors().listed() == 100);
    CHECK(campaign.item(ItemId{0}).label == ClassId{99});
    CHECK_THAT(campaign.posteriors().to_dense().sum(), near(1));
}

TEST_CASE("A campaign names what it refuses", "[items]") {
    CHECK_THROWS_WITH(Campaign({.threshold = 0.5}), says("threshold is 0.5"));
    CHECK_THROWS_WITH(Campaign({.lease_time = 0}), says("lease_time is 0"));
    CHECK_THROWS_WITH(Campaign({.session = {.sizes = {1}}}), says("a quiz's size is 1"));
    auto campaign = scene();
    const ItemId item = add_between(campaign, oak, elm);
    CHECK(changes_nothing(campaign, [&] {
        CHECK_THROWS_WITH(campaign.vote(ItemId{1}, ann, oak, 0), says("item is 1; it must be below 1"));
        CHECK_THROWS_WITH(campaign.vote(item, ann, ClassId{12}, 0), says("answer is 12"));
        CHECK_THROWS_WITH(campaign.vote(item, ann, oak, NAN), says("now is nan"));
        CHECK_THROWS_WITH(campaign.add_item(Distribution<double>(13)), says("probabilities is 13"));
        CHECK_THROWS_WITH(campaign.add_annotator(Expertise{3}), says("expertise is 3"));
        CHECK_THROWS_WITH(campaign.set_expert_label(item, no_class, 0), says("label is"));
        CHECK_THROWS_WITH(campaign.set_options({.max_votes = 0}, 0), says("max_votes is 0"));
        CHECK_THROWS_WITH(campaign.spot_checks(95), says("confidence is 95"));
    }));
}

TEST_CASE("A label that all its auditors reject does not stand", "[items]") {
    auto campaign = scene({.audit_share = 1, .max_votes = 3, .inference = Method::vibcc2});
    const ItemId item = add_between(campaign, oak, elm, 1);
    campaign.vote(item, ann, elm, 0);
    CHECK(campaign.vote(item, bob, ash, 0).update == Update{.reopened = {item}});
    REQUIRE(campaign.item(item).probability > 0.99);
    CHECK(campaign.refit(0) == Update{});
    SECTION("until someone names it") {
        teach(campaign, {cat}, {oak, elm});
        add_between(campaign, oak, elm, 0.95);
        CHECK(campaign.next_task(cat, 0).task.value().item == item);
        CHECK(campaign.vote(item, cat, oak, 0).update.validated == std::vector<Settled>{{item, oak}});
    }
    SECTION("and goes to an expert if nobody does") {
        CHECK(campaign.vote(item, cat, elm, 0).update == Update{.needs_expert = {item}});
        CHECK(campaign.set_options({.inference = Method::vibcc2}, 0) == Update{.resumed = {item}});
    }
}

TEST_CASE("A new min_votes or audit_share leaves validated items as they are", "[items]") {
    auto campaign = scene({.audit_share = 0, .inference = Method::vibcc2});
    add_between(campaign, oak, elm, 1);
    campaign.vote(add_between(campaign, oak, elm, 1), ann, oak, 0);
    CHECK(campaign.set_options({.audit_share = 1, .min_votes = 3, .inference = Method::vibcc2}, 0) == Update{});
    add_between(campaign, oak, elm, 1);
    CHECK(campaign.counts() == ItemCounts{.validated = 3, .under_audit = 1});
}

TEST_CASE("An item with no evidence is never validated, even if there is only one class", "[items]") {
    for (const Method method : {Method::majority, Method::vibcc, Method::vibcc2, Method::pooled}) {
        for (const std::size_t classes : {1U, 2U}) {
            CAPTURE(method, classes);
            Campaign<> campaign({.threshold = 0.6, .min_votes = 1, .inference = method});
            while (campaign.sizes().classes < classes) {
                campaign.add_class();
            }
            const ItemId blank = campaign.add_item().item;
            const ItemId once_known = campaign.add_item().item;
            const ItemId once_classified = campaign.add_item(Distribution<double>(classes, {{oak, 1.0}})).item;
            campaign.set_expert_label(once_known, oak, 0);
            campaign.add_annotator();
            for (int count = 0; count < 200; ++count) {
                const ItemId item = campaign.add_item().item;
                campaign.vote(item, ann, oak, 0);
                campaign.set_expert_label(item, oak, 0);
            }
            const auto fit = campaign.begin_refit().fit();
            campaign.set_expert_label(once_known, std::nullopt, 0);
            campaign.set_prior(once_classified, {}, 0);
            const std::vector without_evidence{blank, once_known, once_classified};
            CHECK(campaign.items(ItemStatus::open) == without_evidence);
            campaign.apply(fit, 0);
            CHECK(campaign.items(ItemStatus::open) == without_evidence);
            campaign.refit(0);
            campaign.set_options({.threshold = 0.51, .inference = method}, 0);
            CHECK(campaign.items(ItemStatus::open) == without_evidence);
        }
    }
}
