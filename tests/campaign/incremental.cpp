// Refits that take only the new evidence in.

#include <crowdsage/inference/detail/pooled/shared_model.hpp>

#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Large enough for incremental refits. With `grouped`, its first four classes are in two genera.
Campaign<> fitted_scene(bool grouped = false) {
    auto campaign = scene({.public_labels = false, .give_up_early = false});
    Taxonomy tree(scene_classes);
    for (std::uint32_t label = 0; label < 4 && grouped; ++label) {
        tree.set_parent(ClassId{label}, label % 2 == 0 ? tree.add_group() : GroupId{label / 2});
    }
    campaign.set_taxonomy(tree, 0);
    add_voted_items(campaign, 1000);
    campaign.refit(0);
    return campaign;
}

const detail::pooled::Model& inner(const PooledModel<double>& model) {
    return detail::pooled::SharedModel::of(model).counted();
}

}  // namespace

TEST_CASE("An incremental refit learns whether to trust a newcomer, in a small record", "[incremental]") {
    auto campaign = fitted_scene();
    const std::size_t whole = bytes_of(campaign.snapshot());
    const AnnotatorId newcomer = campaign.add_annotator();
    const bool good = GENERATE(true, false);
    for (std::uint32_t i = 0; i < 20; ++i) {
        campaign.vote(ItemId{i}, newcomer, ClassId{(good ? i : i + 1) % 4}, 0);
    }
    campaign.add_quiz_answer({newcomer, elm, {good ? elm : oak}, {}, 20}, 0);
    const auto sway = [&](const PooledModel<double>& model) {
        return model.score(Distribution<double>(scene_classes, {{oak, 0.5}, {elm, 0.5}}),
                           std::vector<Vote>{{newcomer, elm}})[elm];
    };
    const double before = sway(*campaign.model());
    static_cast<void>(campaign.take_records());
    const RefitJob job = campaign.begin_refit();
    const RefitJob full = campaign.begin_full_refit();
    const Refit fit = job.fit({.threads = 2});
    REQUIRE(fit.incremental());
    CHECK_THROWS_AS(job.fit({.warm = false}), InvalidArgument);
    campaign.apply(fit, 0);
    CHECK(bytes_of(campaign.take_records()) < whole / 20);
    CHECK(changes_nothing(campaign, [&] { campaign.apply(fit, 0); }));
    CHECK_FALSE(fit.result());

    PooledOptions same;  // An incremental refit leaves the parameters as they are.
    for (const ParameterField& field : parameter_fields) {
        same.fixed.*field.fixed = campaign.model()->parameters().*field.value;
    }
    const double expected = sway(*infer_pooled(campaign.evidence(), same).model);
    if (good) {
        CHECK(std::abs(sway(*campaign.model()) - expected) < 0.35 * std::abs(before - expected));
    } else {
        // One iteration finds that the votes are worthless. It takes a full fit to learn which class they stand for.
        CHECK(before > 0.9);
        CHECK(sway(*campaign.model()) < 0.65);
    }
    const auto cold = full.fit().result().value();
    CHECK((campaign.posteriors().to_dense() - cold.posterior.to_dense()).cwiseAbs().rowwise().maxCoeff().mean() < 0.01);
    CHECK_FALSE(campaign.begin_refit().needed());
    CHECK(campaign.begin_full_refit().needed());
    campaign.refit(0, {.warm = false});
    CHECK(campaign.model()->save() == cold.model->save());
    CHECK_FALSE(campaign.begin_full_refit().needed());
}

TEST_CASE("Asking for a full fit gives one or is refused, unless the model is one already", "[incremental]") {
    auto campaign = fitted_scene();
    const auto check_up_to_date = [&] {
        CHECK_FALSE(campaign.begin_refit().fit({.warm = false}).result());
        CHECK(changes_nothing(campaign, [&] { campaign.refit(0, {.warm = false}); }));
    };
    check_up_to_date();
    SECTION("after a vote") {
        campaign.vote(ItemId{0}, AnnotatorId{7}, elm, 0);
    }
    SECTION("after an item without votes, which leaves the patch empty") {
        add_between(campaign, oak, elm);
    }
    CHECK_THROWS_WITH(campaign.begin_refit().fit({.warm = false}), says("begin_full_refit()"));
    const Refit patch = campaign.begin_refit().fit();
    REQUIRE(patch.incremental());
    campaign.apply(patch, 0);

    // There is no new evidence now, but the model has taken a patch.
    CHECK_FALSE(campaign.begin_refit().needed());
    CHECK_THROWS_WITH(campaign.begin_refit().fit({.warm = false}), says("begin_full_refit()"));
    CHECK(campaign.begin_full_refit().fit({.warm = false}).result());
    CHECK(Campaign<>::restore(campaign.snapshot(), {}).begin_full_refit().needed());
    campaign.refit(0, {.warm = false});
    CHECK(campaign.model()->save() == infer_pooled(campaign.evidence()).model->save());
    check_up_to_date();

    campaign.add_class();  // A full fit is due, so the job has all the evidence.
    CHECK(campaign.begin_refit().fit({.warm = false}).result());
}

TEST_CASE("Patched counts are the sums of the items' contributions, and restore exactly", "[incremental]") {
    const bool grouped = GENERATE(false, true);
    auto campaign = fitted_scene(grouped);
    std::vector<Record> log = campaign.take_records();
    Random random(3);
    const auto pick = [&](std::size_t count) {
        return static_cast<std::uint32_t>(portable::uniform_index(random, count));
    };
    for (int round = 0; round < 12; ++round) {
        const AnnotatorId person = round % 3 == 0 ? campaign.add_annotator() : AnnotatorId{pick(8)};
        campaign.vote(add_between(campaign, oak, yew), person, std::vector{oak, ash}, 0);
        campaign.vote(ItemId{pick(1000)}, person, grouped ? Taxon(GroupId{pick(2)}) : Taxon(yew), 0, {.shown = oak});
        campaign.vote(ItemId{pick(1000)}, person, oak, 0, {.exposed = true});
        campaign.add_quiz_answer({person, ClassId{pick(4)}, {ClassId{pick(4)}}}, 0);
        campaign.withdraw_vote(ItemId{pick(1000)}, ann, 0);
        campaign.set_expert_label(ItemId{pick(500)}, elm, 0);
        campaign.remove_item(ItemId{500 + pick(500)}, 0);
        const Refit fit = campaign.begin_refit().fit();
        REQUIRE(fit.incremental());
        campaign.apply(fit, 0);
    }
    // A restored model counts its items afresh.
    const PooledModel<double> recounted(campaign.model()->save());
    const VoteTable votes(campaign.evidence());
    for (std::uint32_t id = 0; id < votes.items(); ++id) {
        const ItemId item{id};
        REQUIRE(inner(recounted).contribution(item).votes.size() ==
                votes[item].size() + votes.group_votes(item).size());
        const auto prior = campaign.evidence().priors()[item];
        REQUIRE(recounted.rescore(item, prior, votes[item]) == campaign.model()->rescore(item, prior, votes[item]));
    }

    append(log, campaign.take_records());
    std::array twins{Campaign<>::restore({}, log), Campaign<>::restore(campaign.snapshot(), {})};
    const auto go_on = [](Campaign<>& each) {
        for (std::uint32_t voter = 0; voter < each.sizes().annotators; ++voter) {
            each.vote(ItemId{voter}, AnnotatorId{voter}, ash, 0);
        }
        each.refit(0);
        each.erase_annotator(bob, 0);
        return each.snapshot();
    };
    const auto expected = go_on(campaign);
    CHECK((go_on(twins[0]) == expected));
    CHECK((go_on(twins[1]) == expected));
}

TEST_CASE("The classifier is no longer held to scores that were removed or replaced", "[incremental]") {
    auto campaign = fitted_scene();
    const bool removed = GENERATE(false, true);
    const auto checked = [&](ClassId label) {
        return inner(*campaign.model()).counts.classifier.of(label).tally.expected;
    };
    const double before = checked(oak);
    for (std::uint32_t id = 0; id < 400; id += 4) {
        removed ? campaign.remove_item(ItemId{id}, 0)
                : campaign.set_prior(ItemId{id}, Distribution<double>(scene_classes, {{ClassId{7}, 0.9}}), 0);
    }
    const Refit fit = campaign.begin_refit().fit();
    REQUIRE(fit.incremental());
    campaign.apply(fit, 0);
    const std::array patched{checked(oak), checked(ClassId{7})};
    campaign.refit(0, {.warm = false});
    CHECK_THAT(patched[0], near(checked(oak), 0.1 * (before - checked(oak))));
    CHECK_THAT(patched[1], near(checked(ClassId{7}), 0.1 * checked(ClassId{7}) + 0.1));
}

TEST_CASE("A full fit comes now and then, and after a change that a patch cannot hold", "[incremental]") {
    auto campaign = fitted_scene();
    const auto is_incremental = [&] {
        const Refit fit = campaign.begin_refit().fit();
        campaign.apply(fit, 0);
        return fit.incremental();
    };
    std::size_t full = 0;
    for (std::uint32_t i = 0; i < 1000; ++i) {
        campaign.vote(ItemId{i}, AnnotatorId{7}, ClassId{i % 4}, 0);
        full += i % 50 == 49 && !is_incremental() ? 1 : 0;
    }
    CHECK(full == 2);
    campaign.add_class();
    CHECK_FALSE(is_incremental());
    campaign.ban(ann, 0);
    CHECK_FALSE(is_incremental());
}

TEST_CASE("Of two incremental refits from one model, the second is passed over", "[incremental]") {
    auto campaign = fitted_scene();
    campaign.add_quiz_answer({ann, oak, {oak}}, 0);
    const Refit first = campaign.begin_refit().fit();
    campaign.add_quiz_answer({ann, oak, {oak}}, 0);
    const Refit second = campaign.begin_refit().fit();
    campaign.apply(first, 0);
    CHECK(changes_nothing(campaign, [&] { campaign.apply(second, 0); }));
    campaign.refit(0);
    CHECK(inner(*campaign.model()).quizzes.size() == 2);
}
