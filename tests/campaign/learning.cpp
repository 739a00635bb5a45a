#include <cmath>
#include <crowdsage/learning/learn.hpp>

#include "campaign/scene.hpp"
#include "support/catch.hpp"
#include "support/clusters.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Items without priors, whose class is their id modulo the number of classes.
struct Collection {
    explicit Collection(std::uint32_t items, std::uint32_t taught = scene_classes) {
        campaign.use_features({"clusters", 16});
        for (std::uint32_t label = 0; label < taught; ++label) {
            for (std::uint64_t serial = 0; serial < 4; ++serial) {
                campaign.set_example_features(ExampleId{100ULL * label + serial}, ClassId{label},
                                              clusters(ClassId{label}));
            }
        }
        while (campaign.sizes().items < items) {
            add();
        }
    }

    ItemId add() {
        const ItemId item = campaign.add_item().item;
        campaign.set_features(item, clusters(truth(item)));
        return item;
    }
    static ClassId truth(ItemId item) { return static_cast<ClassId>(index(item) % scene_classes); }
    [[nodiscard]] ClassId first_card(std::uint32_t item) const { return campaign.suggestions(ItemId{item}, 1).at(0); }

    Clusters clusters{1, 16, 0.5};
    Campaign<> campaign = scene({.threshold = 0.999});
};

}  // namespace

TEST_CASE("A refit learns scores for cards and quizzes, and scores the items that come later", "[learning]") {
    Collection made(120);
    Campaign<>& campaign = made.campaign;
    CHECK(campaign.suggestions(ItemId{0}, 3).empty());
    campaign.refit(0);
    CHECK_FALSE(campaign.begin_full_refit().needed());
    for (std::uint32_t item = 0; item < 120; ++item) {
        CHECK(made.first_card(item) == Collection::truth(ItemId{item}));
        CHECK(campaign.given_prior(ItemId{item}).listed().empty());
    }
    CHECK(campaign.next_task(AnnotatorId{0}, 0).reason == NoTask::train_first);
    const Session session = campaign.next_session(AnnotatorId{0}, 0).value();
    CHECK(std::ranges::count(session.quizzes.back().choices, Collection::truth(session.item)) == 1);

    while (campaign.sizes().items < 3000) {
        made.add();
    }
    campaign.refit(0);
    campaign.vote(ItemId{0}, AnnotatorId{0}, ClassId{0}, 0);
    CHECK(campaign.begin_refit().fit().incremental());
    const ItemId late = made.add();
    CHECK_FALSE(campaign.begin_refit().fit().incremental());
    campaign.refit(0);
    CHECK(made.first_card(3000) == Collection::truth(late));
}

TEST_CASE("What votes have taught goes with a ban or an erasure", "[learning]") {
    Collection made(120, scene_classes - 1);
    Campaign<>& campaign = made.campaign;
    campaign.refit(0);
    const DistributionTable<double> untaught = campaign.evidence().priors();
    for (std::uint32_t item = 11; item < 100; item += scene_classes) {
        campaign.vote(ItemId{item}, AnnotatorId{0}, ClassId{11}, 0);
    }
    campaign.refit(0);
    CHECK(made.first_card(119) == ClassId{11});
    const DistributionTable<double> taught = campaign.evidence().priors();

    campaign.ban(AnnotatorId{0}, 0);
    campaign.refit(0);
    CHECK(campaign.evidence().priors() == untaught);
    campaign.lift_ban(AnnotatorId{0}, 0);
    campaign.refit(0);
    CHECK(campaign.evidence().priors() == taught);
    campaign.erase_annotator(AnnotatorId{0}, 0);
    campaign.refit(0);
    CHECK(campaign.evidence().priors() == untaught);
}

TEST_CASE("Examples follow a merge, and stop teaching once they are split or removed", "[learning]") {
    Collection made(24);
    Campaign<>& campaign = made.campaign;
    campaign.refit(0);
    campaign.merge_classes(ClassId{1}, ClassId{2}, 0);
    CHECK(made.first_card(1) == ClassId{2});
    campaign.refit(0);
    CHECK((made.first_card(1) == ClassId{2} && made.first_card(2) == ClassId{2}));
    CHECK(campaign.evidence().priors()[ItemId{0}].top().probability > 0.93);

    campaign.split_class(ClassId{3}, std::array{campaign.add_class(), campaign.add_class()}, 0);
    campaign.remove_examples(
        ClassId{4}, std::array{ExampleId{400}, ExampleId{401}, ExampleId{402}, ExampleId{403}, ExampleId{500}});
    campaign.refit(0);
    CHECK((made.first_card(3) != ClassId{3} && made.first_card(4) != ClassId{4}));
    CHECK(
        (campaign.example_features(ExampleId{400}).empty() && campaign.example_features(ExampleId{500}).size() == 16));
}

TEST_CASE("Learned scores supply the classes that the host's classifier lacks", "[learning]") {
    Collection made(240);
    Campaign<>& campaign = made.campaign;
    for (std::uint32_t id = 0; id < 240; ++id) {
        const ClassId truth = Collection::truth(ItemId{id});
        campaign.set_prior(ItemId{id},
                           Distribution<double>(scene_classes, {{truth == ClassId{5} ? ClassId{6} : truth, 0.9}}), 0);
        if (id < 120) {
            campaign.vote(ItemId{id}, AnnotatorId{id % 7}, truth, 0);
        }
    }
    const DistributionTable<double> given = campaign.evidence().priors();
    campaign.refit(0);
    CHECK(made.first_card(233) == ClassId{5});
    CHECK(campaign.given_prior(ItemId{233}) == given[ItemId{233}]);

    // Scores that the host gives while a fit is running are not overwritten by a mix of the old ones.
    const Refit<double> fit =
        (campaign.vote(ItemId{130}, AnnotatorId{0}, ClassId{10}, 0), campaign.begin_full_refit().fit());
    const Distribution<double> newer(scene_classes, {{ClassId{9}, 0.7}});
    campaign.set_prior(ItemId{0}, newer, 0);
    campaign.apply(fit, 0);
    CHECK(campaign.evidence().priors()[ItemId{0}] == newer);

    campaign.set_prior(ItemId{0}, given[ItemId{0}], 0);
    campaign.use_features({});
    campaign.refit(0);
    CHECK(campaign.evidence().priors() == given);
}

TEST_CASE("Beside learned scores, a classifier that has learned the votes is ignored on items without features too",
          "[learning]") {
    Collection made(400);
    Campaign<>& campaign = made.campaign;
    for (std::uint32_t id = 0; id < 400; ++id) {
        const ClassId voted = Collection::truth(ItemId{id % 5 == 0 ? id + 1 : id});
        campaign.set_prior(ItemId{id}, Distribution<double>(scene_classes, {{voted, 0.98}}), 0);
        campaign.vote(ItemId{id}, AnnotatorId{id % 7}, voted, 0);
    }
    campaign.set_features(ItemId{0}, {});
    campaign.refit(0);
    CHECK(campaign.evidence().priors()[ItemId{0}].top().probability < 1.01 / scene_classes);
    CHECK(campaign.given_prior(ItemId{0}).top().probability == 0.98);
    CHECK(campaign.item(ItemId{0}).status == ItemStatus::open);
}

TEST_CASE("Features of two sources are never mixed, and bad ones change nothing", "[learning]") {
    Collection made(24);
    Campaign<>& campaign = made.campaign;
    campaign.refit(0);
    CHECK(changes_nothing(campaign, [&] {
        campaign.use_features({"clusters", 16});
        campaign.set_features(ItemId{0}, campaign.features(ItemId{0}));
        CHECK_THROWS_WITH(campaign.set_features(ItemId{0}, std::vector{1.0F}), says("length of a feature vector is 1"));
        CHECK_THROWS_WITH(campaign.set_features(ItemId{0}, std::vector<float>(16, NAN)), says("must be finite"));
        CHECK_THROWS_WITH(campaign.set_example_features(ExampleId{1}, ClassId{99}, {}), says("class is 99"));
        CHECK_THROWS_WITH(campaign.use_features({"wide", 9000}), says("from 0 to 8192"));
    }));
    campaign.use_features({"another", 16});
    CHECK((campaign.features(ItemId{0}).empty() && campaign.example_features(ExampleId{0}).empty()));
    campaign.refit(0);
    CHECK((campaign.evidence().priors().listed() == 0 && campaign.posteriors().listed() == 0));
    campaign.use_features({});
    CHECK_THROWS_WITH(campaign.set_features(ItemId{0}, std::vector{1.0F}), says("call use_features() first"));
}
