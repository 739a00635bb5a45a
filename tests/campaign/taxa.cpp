#include "campaign/scene.hpp"
#include "core/trees.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

// Each genus has three classes, and each family two genera.
constexpr GroupId first_genus{0};  // Of oak, elm and ash.
constexpr GroupId second_genus{1};
constexpr GroupId first_family{4};

Campaign<> scene_with_tree(const CampaignOptions& options = {}) {
    auto campaign = scene(options);
    campaign.set_taxonomy(regular_tree(scene_classes, 3, 2), 0);
    return campaign;
}

/// Has new annotators vote until the item's taxon is the answer, and returns the last update.
Update vote_until_named(Campaign<>& campaign, ItemId item, Taxon answer) {
    Update update;
    while (campaign.item(item).taxon != answer) {
        const AnnotatorId voter = campaign.add_annotator();
        teach(campaign, {voter}, {oak, elm, ash});
        const VoteResult result = campaign.vote(item, voter, answer, 0);
        REQUIRE(result.status == VoteStatus::counted);
        update = result.update;
    }
    return update;
}

}  // namespace

TEST_CASE("An item's validated taxon deepens, and each step is reported", "[taxa]") {
    auto campaign =
        scene_with_tree({.threshold = 0.97, .max_votes = 40, .inference = GENERATE(Method::pooled, Method::vibcc)});
    const ItemId item = campaign.add_item().item;
    CHECK(vote_until_named(campaign, item, first_family).taxa == std::vector<TaxonNews>{{item, first_family, false}});
    const Update genus = vote_until_named(campaign, item, first_genus);
    CHECK(genus == Update{.taxa = {{item, first_genus, false}}});
    CHECK(campaign.item(item).status == ItemStatus::open);
    CHECK(campaign.item(item).taxon_probability >= 0.97);
    CHECK(campaign.votes(item).empty());
    CHECK(campaign.group_votes(item).size() == campaign.item(item).voters);
    const Update species = vote_until_named(campaign, item, elm);
    CHECK(species.taxa == std::vector<TaxonNews>{{item, elm, true}});
    CHECK(species.validated == std::vector<Settled>{{item, elm}});
}

TEST_CASE("Eight votes for a genus leave an item with the experts and with that genus", "[taxa]") {
    auto campaign = scene_with_tree({.threshold = 0.95});
    const ItemId item = campaign.add_item().item;
    for (std::uint32_t voter = 0; voter < 8; ++voter) {
        campaign.vote(item, AnnotatorId{voter}, first_genus, 0);
    }
    CHECK(campaign.vote(item, ann, first_genus, 0).status == VoteStatus::repeated);
    campaign.refit(0);
    CHECK(campaign.item(item).status == ItemStatus::needs_expert);
    CHECK(campaign.item(item).taxon == Taxon(first_genus));

    const Update update = campaign.set_expert_taxon(item, second_genus, 0);
    CHECK(update.taxa == std::vector<TaxonNews>{{item, second_genus, true}});
    CHECK(campaign.counts() == ItemCounts{.validated_group = 1});
    CHECK(campaign.annotator(ann).points == 0);
    CHECK(campaign.vote(item, ann, second_genus, 0).status == VoteStatus::too_late);
    CHECK(campaign.set_expert_label(item, std::nullopt, 0).reopened == std::vector{item});
    CHECK(campaign.vote(item, ann, second_genus, 0).status == VoteStatus::too_late);
    CHECK(campaign.item(item).taxon == Taxon(first_genus));
}

TEST_CASE("A campaign settles at a rank, or at a group that is indivisible", "[taxa]") {
    const bool by_rank = GENERATE(false, true);
    auto campaign = scene_with_tree({.max_votes = 20, .settle_rank = by_rank ? 1U : 0U});
    campaign.set_indivisible(first_genus, !by_rank, 0);
    const ItemId item = add_between(campaign, oak, yew);
    campaign.vote(item, ann, elm, 0);
    const Update update = vote_until_named(campaign, item, first_genus);
    CHECK(update.taxa.back().settled);
    CHECK(update.feedback.front() == Feedback{ann, item, no_class, 20, first_genus});
    CHECK(campaign.items(ItemStatus::validated_group) == std::vector{item});
    CHECK(campaign.next_task(bob, 0).reason == NoTask::nothing_open);
    CHECK(Campaign<>::restore(campaign.snapshot(), {}).options() == campaign.options());

    auto checked = campaign;
    Random random;
    CHECK(checked.sample_validated(5, random) == std::vector{item});
    checked.set_expert_label(item, by_rank ? ash : yew, 0, Selection::random);
    CHECK(Campaign<>::restore(checked.snapshot(), {}).spot_checks().checked == 1);
    CHECK(checked.spot_checks().right == (by_rank ? 1 : 0));

    const Update undone =
        by_rank ? campaign.set_options({.max_votes = 20}, 0) : campaign.set_indivisible(first_genus, false, 0);
    CHECK(undone == Update{.reopened = {item}, .taxa = {{item, first_genus, false}}});
    CHECK(campaign.annotator(ann).points == 0);
}

TEST_CASE("A vote for a group above a label neither confirms it nor rejects it", "[taxa]") {
    auto campaign = scene_with_tree({.audit_share = 1});
    const ItemId item = add_between(campaign, oak, elm, 0.999999);
    campaign.vote(item, ann, first_family, 0);
    campaign.vote(item, bob, first_genus, 0);
    CHECK(campaign.item(item).under_audit);
    teach(campaign, {cat}, {oak});
    CHECK(campaign.next_task(cat, 0).task.has_value());
    campaign.vote(item, cat, ClassId{7}, 0);
    campaign.vote(item, dan, ClassId{9}, 0);
    CHECK(campaign.item(item).status == ItemStatus::open);

    campaign.set_options({.threshold = 0.98, .min_votes = 2}, 0);
    const ItemId other = add_between(campaign, oak, elm, 0.99);
    REQUIRE(campaign.item(other).status == ItemStatus::open);
    campaign.vote(other, ann, first_family, 0);
    campaign.vote(other, cat, oak, 0);
    REQUIRE(campaign.item(other).probability > 0.98);
    CHECK(campaign.item(other).status == ItemStatus::open);
}

TEST_CASE("A genus that gains a second class no longer validates its first", "[taxa]") {
    auto campaign = scene();
    Taxonomy taxonomy(scene_classes);
    taxonomy.set_parent(oak, taxonomy.add_group());
    campaign.set_taxonomy(taxonomy, 0);
    const ItemId item = campaign.add_item().item;
    CHECK(campaign.set_expert_taxon(item, first_genus, 0).validated.size() == 1);
    taxonomy.set_parent(elm, first_genus);
    CHECK(campaign.set_taxonomy(taxonomy, 0) == Update{.reopened = {item}, .taxa = {{item, first_genus, false}}});
}

TEST_CASE("A right genus earns less than a right species and more than a wrong one", "[taxa]") {
    auto campaign = scene_with_tree();
    const ItemId item = campaign.add_item().item;
    const std::vector<Taxon> answers{oak, first_genus, first_family, second_genus, elm};
    for (std::uint32_t voter = 0; voter < answers.size(); ++voter) {
        campaign.vote(item, AnnotatorId{voter}, answers[voter], 0);
    }
    std::vector<std::uint64_t> points;
    for (const Feedback& feedback : campaign.set_expert_label(item, oak, 0).feedback) {
        points.push_back(feedback.points);
    }
    CHECK(points == std::vector<std::uint64_t>{50, 20, 8, 0, 0});
    CHECK(campaign.skills().practice(bob).empty());
    CHECK(std::ranges::equal(campaign.skills().practice(dan), std::array{Practice{oak, 0, 1, 0}}));
}

TEST_CASE("A campaign's taxonomy only grows, and points follow it", "[taxa]") {
    auto campaign = scene_with_tree();
    const ClassId newcomer = campaign.add_class();
    const ItemId item = campaign.add_item().item;
    campaign.vote(item, ann, first_genus, 0);
    campaign.set_expert_label(item, newcomer, 0);
    CHECK(changes_nothing(campaign, [&] {
        CHECK(campaign.set_taxonomy(campaign.taxonomy(), 0) == Update{});
        CHECK_THROWS_WITH(campaign.set_taxonomy(regular_tree(scene_classes, 2, 2), 0),
                          says("class 2 has the parent 0 and must keep it"));
        CHECK_THROWS_WITH(campaign.set_taxonomy({}, 0), says("number of groups"));
        CHECK_THROWS_WITH(campaign.vote(item, bob, Taxon(), 0), says("no taxon"));
        CHECK_THROWS_WITH(campaign.vote(item, bob, GroupId{6}, 0), says("group is 6"));
        CHECK_THROWS_WITH(campaign.set_expert_taxon(item, GroupId{6}, 0), says("group is 6"));
        CHECK_THROWS_WITH(campaign.set_indivisible(GroupId{6}, true, 0), says("group is 6"));
    }));
    Taxonomy grown = campaign.taxonomy();
    grown.set_parent(newcomer, first_genus);
    CHECK(campaign.set_taxonomy(grown, 0).feedback == std::vector<Feedback>{{ann, item, newcomer, 20}});
    CHECK(campaign.annotator(ann).points == 20);
    CHECK(campaign.skills().practice(ann).empty());
}

TEST_CASE("An item with a validated genus goes on to those who know that genus, or have learned it", "[taxa]") {
    Campaign<> campaign({.max_votes = 20, .search_limit = 16});
    while (campaign.sizes().classes < 400) {
        add_taught_class(campaign);
    }
    campaign.set_taxonomy(regular_tree(400, 20), 0);
    for (std::uint32_t other = 0; other < 300; ++other) {
        add_between(campaign, ClassId{40 + other}, ClassId{399});
    }
    const ItemId item = campaign.add_item().item;
    vote_until_named(campaign, item, first_genus);
    const AnnotatorId knower = campaign.add_annotator();
    const AnnotatorId stranger = campaign.add_annotator();
    for (std::uint32_t label = 4; label < 20; ++label) {  // None of these is listed in its posterior.
        teach(campaign, {knower}, {ClassId{label}});
        teach(campaign, {stranger}, {ClassId{label + 20}});
    }
    CHECK(campaign.next_task(stranger, 0).reason == NoTask::train_first);
    CHECK(Campaign<>(campaign).assign_tasks(std::array{stranger, knower}, 0).at(0).annotator == knower);
    CHECK(campaign.next_task(knower, 0).task.value().item == item);
    const Session lesson = campaign.retrain(item, knower).value();
    CHECK(std::ranges::all_of(lesson.quizzes[0].choices, [](ClassId label) { return index(label) < 20; }));
}

TEST_CASE("None of these is validated by eight votes against the classifier", "[taxa]") {
    auto campaign = scene_with_tree({.threshold = 0.9});
    const ClassId none = campaign.add_class();
    Taxonomy taxonomy = campaign.taxonomy();
    taxonomy.set_outside(none);
    campaign.set_taxonomy(taxonomy, 0);
    const ItemId item = add_between(campaign, oak, elm, 0.9);
    vote_until_settled(campaign, item, none);
    CHECK(campaign.item(item).taxon == Taxon(none));
}

TEST_CASE("A posterior that is cut to its leading classes keeps the probabilities of its groups", "[taxa]") {
    Campaign<> campaign({.inference = Method::vibcc});
    std::vector<ClassProbability<double>> listed;
    while (campaign.sizes().classes < 100) {
        const ClassId label = campaign.add_class();
        listed.push_back({label, index(label) < 50 ? 0.0199 : 0.0001});
    }
    campaign.set_taxonomy(regular_tree(100, 50), 0);
    const auto report = campaign.add_item(Distribution<double>(100, listed));
    CHECK(campaign.posteriors()[report.item].listed().size() < 50);
    CHECK(report.taxon == Taxon(first_genus));
    CHECK_THAT(report.taxon_probability, near(0.995));
}

TEST_CASE("An item's votes are read back as they were cast, one for each voter", "[taxa]") {
    auto campaign = scene_with_tree({.threshold = 1, .max_votes = 100});
    const ItemId item = campaign.add_item().item;
    CHECK(campaign.votes_on(item).empty());
    const std::vector offered{yew, oak, elm};
    campaign.vote(item, dan, yew, 0);
    campaign.vote(item, cat, first_genus, 0, {.shown = ash});
    campaign.vote(item, bob, std::vector{elm, oak}, 0, {.choices = offered});
    campaign.vote(item, ann, elm, 0);
    campaign.vote(item, ann, oak, 0, {.shown = oak, .exposed = true});
    std::vector<CastVote> expected{{.annotator = ann, .answer = oak, .shown = oak, .exposed = true},
                                   {.annotator = bob, .hesitation = {oak, elm}, .choices = {oak, elm, yew}},
                                   {.annotator = cat, .answer = first_genus, .shown = ash},
                                   {.annotator = dan, .answer = yew}};
    CHECK(campaign.votes_on(item) == expected);

    while (expected.size() < 80) {  // The later voters of a crowded item are stored apart.
        expected.push_back(
            {.annotator = campaign.add_annotator(), .answer = ClassId{expected.size() % 2 == 0 ? 4U : 7U}});
        campaign.vote(item, expected.back().annotator, expected.back().answer, 0);
    }
    campaign.withdraw_vote(item, ann, 0);
    expected.erase(expected.begin());
    CHECK(campaign.votes_on(item) == expected);
    CHECK_THROWS_WITH(campaign.votes_on(ItemId{1}), says("item is 1"));
}

TEST_CASE("An expert's label is a class, a group or nothing, under either name of the call", "[taxa]") {
    auto campaign = scene_with_tree();
    const ItemId item = add_between(campaign, oak, elm, 1);
    auto twin = campaign;
    const Selection selection = GENERATE(Selection::chosen, Selection::random);
    const auto known_after = [&](auto label) {
        CHECK(campaign.set_expert_label(item, label, 0, selection) == twin.set_expert_taxon(item, label, 0, selection));
        CHECK((campaign.take_records() == twin.take_records()));
        return campaign.evidence().known_taxon(item);
    };
    CHECK(known_after(elm) == Taxon(elm));
    CHECK(known_after(std::nullopt).empty());
    CHECK(known_after(second_genus) == Taxon(second_genus));
    CHECK(known_after(Taxon()).empty());
    CHECK(known_after(std::optional(ash)) == Taxon(ash));
    CHECK(known_after(std::optional<ClassId>()).empty());
    CHECK(known_after(Taxon(yew)) == Taxon(yew));
    CHECK(known_after(std::optional<Taxon>(first_family)) == Taxon(first_family));
    campaign.set_expert_label(item, {}, 0);
    CHECK(campaign.evidence().known_taxon(item).empty());
    CHECK(changes_nothing(campaign, [&] {
        CHECK_THROWS_WITH(campaign.set_expert_label(item, Taxon(ClassId{12}), 0), says("label is 12"));
        CHECK_THROWS_WITH(campaign.set_expert_taxon(item, ClassId{12}, 0), says("label is 12"));
        CHECK_THROWS_WITH(campaign.set_expert_label(item, GroupId{6}, 0), says("group is 6"));
    }));
}
