// What inference makes of a taxonomy. pooled_oracle.cpp checks the equations.

#include <crowdsage/core/editing.hpp>
#include <crowdsage/evaluation/confidence.hpp>
#include <crowdsage/evaluation/taxa.hpp>
#include <crowdsage/inference/annotator_report.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <crowdsage/inference/infer.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <crowdsage/inference/taxon_decision.hpp>

#include "core/trees.hpp"
#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Its genera are the families of five that the crowd's mistakes stay in.
SimulatedCrowd<> crowd_with_genera(double coarse, double classified, std::uint64_t seed = 1) {
    SimulatedCrowd<> crowd({.sizes = {200, 1500, 30}, .classified = classified}, seed);
    crowd.evidence.set_taxonomy(regular_tree(200, 5, 4));
    coarsen_votes(crowd.evidence, coarse, crowd.random);
    return crowd;
}

ItemId add_item_voted(Evidence<>& evidence, Taxon answer, std::uint32_t voters) {
    const ItemId item = evidence.add_item();
    for (std::uint32_t annotator = 0; annotator < voters; ++annotator) {
        evidence.add_vote(item, AnnotatorId{annotator}, answer);
    }
    return item;
}

}  // namespace

TEST_CASE("eight votes for some oak validate the genus and no species, with every method") {
    const std::size_t oaks = GENERATE(4, 1000);
    Evidence<> evidence({.classes = 12'000, .annotators = 8});
    evidence.set_taxonomy(regular_tree(12'000, oaks));
    const ItemId item = add_item_voted(evidence, GroupId{3}, 8);
    const ItemId empty = evidence.add_item();
    for (const Method method : {Method::majority, Method::vibcc, Method::vibcc2, Method::pooled}) {
        CAPTURE(oaks, method);
        const auto result = infer(evidence, {.method = method});
        CHECK(decide_taxon(result.posterior, evidence, item, method == Method::majority ? 0.8 : 0.99).taxon ==
              Taxon(GroupId{3}));
        CHECK(evidence.taxonomy().contains(GroupId{3}, decide(result.posterior, evidence, item).label));
        CHECK(evidence.taxonomy().contains(GroupId{3}, decide(result.posterior[item]).runner_up.label));
        CHECK(decide(result.posterior[item]).status == LabelStatus::tied);
        CHECK(result.posterior[item].listed().size() < 10);
        CHECK(decide_taxon(result.posterior, evidence, empty, 0.01).taxon.empty());
    }
}

TEST_CASE("votes for the genus that deny the species keep it from being validated, with every method") {
    auto crowd = crowd_with_genera(0.2, 0);
    Evidence<>& evidence = crowd.evidence;
    const ClassId species{7};
    const GroupId genus = evidence.taxonomy().parent(species);
    const ItemId abstained = add_item_voted(evidence, species, 2);
    const ItemId denied = add_item_voted(evidence, species, 2);
    for (std::uint32_t annotator = 2; annotator < 8; ++annotator) {
        evidence.add_vote(abstained, AnnotatorId{annotator}, genus);
        evidence.add_group_vote(denied, {.annotator = AnnotatorId{annotator}, .group = genus, .denied = species});
    }
    for (const Method method : {Method::majority, Method::vibcc, Method::vibcc2, Method::pooled}) {
        CAPTURE(method);
        const auto posterior = infer(evidence, {.method = method}).posterior;
        CHECK(posterior[abstained][species] > 0.8);
        CHECK(posterior[denied][species] < 0.5);
        CHECK(taxon_probability(posterior[denied], evidence.taxonomy(), genus) > 0.9);
    }
    const auto result = infer_pooled(evidence);
    CHECK(explain(result, evidence, denied).group_votes.at(0).vote.denied == Taxon(species));
    CHECK(PooledModel<double>(result.model->save()).save() == result.model->save());
    CHECK(infer_pooled(filtered(evidence, {})).posterior == result.posterior);
    CHECK_THROWS_WITH(evidence.add_group_vote(denied, {.group = genus, .denied = ClassId{100}}),
                      says("not in its group"));
    CHECK_THROWS_AS(evidence.add_group_vote(denied, {.group = no_group}), InvalidArgument);
}

TEST_CASE("a known group rules out all else, and leaves the choice within it to the evidence") {
    auto evidence = crowd_with_genera(0, 0).evidence;
    const ItemId item = add_item_voted(evidence, ClassId{100}, 3);
    evidence.set_prior(item, {{ClassId{100}, 0.9}, {ClassId{7}, 0.09}});
    evidence.set_known_taxon(item, GroupId{1});
    for (const Method method : {Method::majority, Method::vibcc, Method::vibcc2, Method::pooled}) {
        const auto posterior = infer(evidence, {.method = method}).posterior;
        CHECK_THAT(taxon_probability(posterior[item], evidence.taxonomy(), GroupId{1}), near(1));
        CHECK(posterior[item].top().label == ClassId{7});
    }
}

TEST_CASE("taxa are about as often right as they say, and votes for groups help the classes") {
    const auto crowd = crowd_with_genera(0.4, 0.5);
    const auto result = infer_pooled(crowd.evidence);
    const auto truth = true_labels(crowd.truth);
    std::vector<Taxon> taxa;
    for (const auto& decided : decide_taxa(result.posterior, crowd.evidence, 0.99, Parallel(2))) {
        taxa.push_back(decided.taxon);
    }
    const TaxonScores scores = score_taxa(taxa, crowd.evidence.taxonomy(), truth);
    CHECK(scores.named > 0.9);
    CHECK(scores.right > 0.99);
    const auto genera = at_rank(result.posterior, crowd.evidence.taxonomy(), truth, 1);
    CHECK(calibration_error(genera.table, genera.truth) < 0.03);

    Evidence<> dropped(crowd.evidence.sizes());
    dropped.set_priors(crowd.evidence.priors());
    const VoteTable votes(crowd.evidence);
    for (const TrueLabel& known : truth) {
        for (const Vote& vote : votes[known.item]) {
            dropped.add_vote(known.item, vote.annotator, vote.label);
        }
    }
    CHECK(crowd.accuracy(result.posterior) > crowd.accuracy(infer_pooled(dropped).posterior));
    CHECK(infer_pooled(crowd.evidence, {.threads = 3}).posterior == result.posterior);
}

TEST_CASE("a tree that says nothing does no harm") {
    auto crowd = crowd_with_genera(0, 0.5);
    crowd.evidence.set_taxonomy({});
    const double without = crowd.accuracy(infer_pooled(crowd.evidence).posterior);
    Taxonomy crossed(200);  // No two look-alikes share a group.
    for (std::uint32_t label = 0; label < 200; ++label) {
        crossed.set_parent(ClassId{label}, label < 40 ? crossed.add_group() : GroupId{label % 40});
    }
    crowd.evidence.set_taxonomy(crossed);
    const auto result = infer_pooled(crowd.evidence);
    CHECK(crowd.accuracy(result.posterior) > without - 0.005);
}

TEST_CASE("an honest genus is no mistake, a wrong one is, and stopping is learned for each person") {
    auto crowd = crowd_with_genera(0, 0);
    Evidence<>& evidence = crowd.evidence;
    const AnnotatorId modest = evidence.add_annotator();
    const AnnotatorId muddled = evidence.add_annotator();
    for (std::uint32_t item = 0; item < 200; ++item) {
        const ClassId truth = crowd.truth[item];
        evidence.add_vote(ItemId{item}, modest,
                          item % 4 == 0 ? Taxon(truth) : Taxon(evidence.taxonomy().parent(truth)));
        evidence.add_vote(ItemId{item}, muddled, evidence.taxonomy().parent(crowd.any_class()));
    }
    const auto result = infer_pooled(evidence);
    const auto reports = report_annotators(result, evidence);
    CHECK(reports[index(modest)].votes == 200);
    CHECK(reports[index(modest)].group_votes == 150);
    CHECK(reports[index(modest)].accuracy.value() > 0.9);
    CHECK(reports[index(modest)].group_accuracy.value() > 0.98);
    CHECK(reports[index(muddled)].group_accuracy.value() < 0.1);
    CHECK_THAT(result.model->stop_share(modest), near(0.75, 0.03));
    CHECK(result.model->stop_share(modest, 2) == 0);
    CHECK(result.model->stop_share(AnnotatorId{0}) < 0.01);
    const auto believed = [&](AnnotatorId voter) {
        const Distribution<double> uniform(200);
        const auto posterior =
            result.model->score({.prior = uniform, .group_votes = std::array{GroupVote{voter, GroupId{3}}}});
        return taxon_probability(posterior, evidence.taxonomy(), GroupId{3});
    };
    CHECK(believed(modest) > 0.9);
    CHECK(believed(muddled) < 0.3);
}

TEST_CASE("none of these wins against a sure classifier, and is no finding against it") {
    auto evidence = crowd_with_genera(0, 1).evidence;
    const ClassId none = evidence.add_class();
    Taxonomy taxonomy = evidence.taxonomy();
    taxonomy.set_outside(none);
    evidence.set_taxonomy(taxonomy);
    std::vector<ItemId> items(GENERATE(1, 60));
    for (ItemId& item : items) {
        item = add_item_voted(evidence, none, 8);
        evidence.set_prior(item, {{ClassId{4}, 0.98}, {ClassId{3}, 0.02}});
    }
    const auto result = infer_pooled(evidence);
    CHECK(decide_taxon(result.posterior, evidence, items[0]).taxon == Taxon(none));
    CHECK(result.findings.lacking_classes.empty());
    CHECK(result.findings.classifier_mistakes.empty());
}

TEST_CASE("a model with a taxonomy rescores, explains and saves what its fit gave") {
    auto crowd = crowd_with_genera(0.4, 0.5, 2);
    Evidence<>& evidence = crowd.evidence;
    evidence.set_known_taxon(ItemId{3}, evidence.taxonomy().parent(crowd.truth[3]));
    const auto result = infer_pooled(evidence);
    const ModelData data = result.model->save();
    const PooledModel<double> restored(data);
    CHECK(restored.save() == data);
    const VoteTable votes(evidence);
    for (std::uint32_t id = 0; id < 60; ++id) {
        const ItemId item{id};
        CAPTURE(id);
        const ItemEvidence<double> given{
            evidence.priors()[item], votes[item], {}, votes.group_votes(item), evidence.known_taxon(item).group()};
        const auto again = result.model->rescore(item, given);
        CHECK(restored.rescore(item, given) == again);
        CHECK(farthest(dense_in(again, evidence.taxonomy()), dense_in(result.posterior[item], evidence.taxonomy())) <
              1e-4);
        const Explanation why = explain(result, evidence, item);
        CHECK(why.group_votes.size() == given.group_votes.size());
        double sum = why.prior + why.adjustment;
        std::ranges::for_each(why.votes, [&](const auto& effect) { sum += effect.log_odds; });
        std::ranges::for_each(why.group_votes, [&](const auto& effect) { sum += effect.log_odds; });
        CHECK_THAT(sum, near(why.log_odds, 1e-6));
    }
    const std::array twice{GroupVote{votes[ItemId{0}][0].annotator, GroupId{0}}};
    CHECK_THROWS_WITH(restored.score({evidence.priors()[ItemId{0}], votes[ItemId{0}], {}, twice}),
                      says("each may have one vote"));
}

TEST_CASE("wrong genera may stay in the family although wrong classes go anywhere") {
    SimulatedCrowd<> crowd({.sizes = {200, 2000, 40}, .votes_per_item = 0, .classified = 1}, 1);
    crowd.evidence.set_taxonomy(regular_tree(200, 5, 4));
    for (std::uint32_t item = 0; item < 2000; ++item) {
        const auto genus = static_cast<std::uint32_t>(index(crowd.truth[item]) / 5);
        crowd.evidence.add_vote(ItemId{item}, AnnotatorId{item % 20},
                                item % 7 == 0 ? crowd.truth[item] : crowd.any_class());
        crowd.evidence.add_vote(ItemId{item}, AnnotatorId{20 + item % 19},
                                GroupId{genus ^ (item % 8 < 3 ? 1 + item % 8 : 0)});
    }
    const auto result = infer_pooled(crowd.evidence);
    CHECK(crowd.accuracy(result.posterior) > crowd.accuracy(crowd.evidence.priors()) - 0.02);
}
