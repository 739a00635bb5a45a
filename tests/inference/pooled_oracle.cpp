// The fit against dense_pooled.hpp, a slow and direct version of its equations.

#include <crowdsage/inference/explanation.hpp>
#include <crowdsage/inference/pooled.hpp>

#include "core/trees.hpp"
#include "inference/crowds.hpp"
#include "inference/dense_pooled.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

constexpr PooledParameters unusual{.annotator_strength = 5,
                                   .class_strength = 7,
                                   .skill_strength = 9,
                                   .crowd_error_strength = 3,
                                   .own_error_strength = 6,
                                   .shift_strength = 4,
                                   .quiz_weight = 0.75,
                                   .temperature = 1.6,
                                   .classifier_floor = 0.02,
                                   .lure_odds = 0.6,
                                   .classifier_correlation = 0.1,
                                   .repeat_odds = 0.04,
                                   .copy_odds = 0.1,
                                   .accept_odds = 0.7,
                                   .offered_odds = 3,
                                   .sharpness = 0.9,
                                   .shared_error = 0.01,
                                   .kin_odds = 1.3,
                                   .unlisted_kin_odds = 0.8};

void check_against_slow_version(const Evidence<double>& evidence, const PooledParameters& parameters = unusual) {
    const auto result = infer_pooled(evidence, {.fixed = all_fixed(parameters)});
    CHECK(result.model->parameters() == parameters);
    const dense::Pooled slow(evidence, parameters);
    for (std::uint32_t item = 0; item < evidence.items(); ++item) {
        if (evidence.known(ItemId{item})) {
            continue;
        }
        CAPTURE(item);
        const Explanation why = explain(result, evidence, ItemId{item});
        const Eigen::ArrayXd belief = slow.belief(item);
        if (const double other = belief[static_cast<int>(why.runner_up)]; other > 0) {
            CHECK_THAT(why.log_odds - why.adjustment,
                       near(std::log(belief[static_cast<int>(why.winner)] / other), 0.01));
        }
        if (evidence.taxonomy().groups() == 0) {
            CHECK(farthest(result.posterior[ItemId{item}].to_dense(), slow.reported(item).matrix()) < 3e-3);
        }
    }
}

/// Gives some votes a list of choices, and some a label that was shown.
void add_contexts(Evidence<double>& evidence, std::uint64_t seed) {
    Random random(seed);
    const VoteTable votes(evidence);
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        for (const Vote& vote : votes[ItemId{id}]) {
            if (vote.weight < 1) {
                continue;
            }
            std::vector<ClassId> choices = some_classes(random, evidence.classes(), 2);
            choices.insert(choices.end(), detail::contains(choices, vote.label) ? 0 : 1, vote.label);
            const ClassId shown = detail::uniform(random) < 0.5 ? votes[ItemId{id}][0].label : no_class;
            evidence.add_vote(ItemId{id}, vote.annotator, vote.label,
                              {std::span(choices).first(detail::uniform(random) < 0.4 ? choices.size() : 0), shown,
                               detail::uniform(random) < 0.1});
        }
    }
}

Evidence<double> small_evidence(std::size_t classes, std::uint64_t seed) {
    auto evidence = SimulatedCrowd<>({.sizes = {classes, 14, 4},
                                      .classified = seed % 3 == 0 ? 0 : 0.6,
                                      .known = 0.15,
                                      .hesitant = 0.1,
                                      .quiz_answers = seed % 2 * 10,
                                      .worst = 0.7},
                                     seed)
                        .evidence;
    evidence.add_vote(evidence.add_item(), AnnotatorId{0}, ClassId{1});  // Nothing can contradict it.
    evidence.set_prior(evidence.add_item(), {{ClassId{0}, 0.7}});
    evidence.set_prior(ItemId{5}, {{ClassId{1}, 1}});
    evidence.set_prior(ItemId{6}, {{ClassId{1}, 0.8}});
    evidence.set_calibrated(ItemId{6}, true);
    return evidence;
}

}  // namespace

TEST_CASE("pooled agrees with a slow version of its equations") {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        CAPTURE(seed);
        auto evidence = small_evidence(seed < 4 ? 2 + seed : 10, seed);
        check_against_slow_version(evidence);
        add_contexts(evidence, seed);
        check_against_slow_version(evidence);
    }
}

TEST_CASE("pooled agrees with the slow version on a timid classifier that lacks a class") {
    const bool bare = GENERATE(false, true);
    Evidence<double> evidence({.classes = 8, .items = 24, .annotators = 4});
    for (std::uint32_t id = 0; id < 23; ++id) {
        const ItemId item{id};
        const ClassId truth{id < 14 ? 0 : 2 + id % 3};
        const ClassId best = id < 14 ? ClassId{1} : truth;
        if (bare) {
            evidence.set_prior(item, {{best, 1}});
        } else {
            evidence.set_prior(item, {{best, 0.5 + 0.01 * id}, {ClassId{7}, 0.1}});
        }
        evidence.add_vote(item, AnnotatorId{id % 4}, truth);
        evidence.add_vote(item, AnnotatorId{(id + 1) % 4}, id % 5 == 0 ? ClassId{1 + id % 7} : truth);
    }
    evidence.set_prior(ItemId{23}, {{ClassId{1}, 0.6}});
    PooledParameters parameters = unusual;
    parameters.temperature = 0.7;
    check_against_slow_version(evidence, parameters);
}

TEST_CASE("pooled agrees with the slow version on votes for groups, in trees of any shape") {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        auto evidence = small_evidence(10, seed);
        evidence.set_taxonomy(random_tree(evidence.classes(), 7, random));
        coarsen_votes(evidence, 0.4, random, /*shown=*/0.3);
        for (const std::uint32_t item : {2U, 7U}) {
            evidence.set_known_taxon(ItemId{item}, evidence.taxonomy().parent(ClassId{item}));
        }
        check_against_slow_version(evidence);
    }
}

TEST_CASE("pooled agrees with the slow version on votes that deny a taxon") {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        auto evidence = small_evidence(10, seed);
        evidence.set_taxonomy(seed == 0 ? Taxonomy() : random_tree(evidence.classes(), 7, random));
        const Taxonomy& tree = evidence.taxonomy();
        for (std::uint32_t vote = 0; vote < 24; ++vote) {
            const ClassId label = some_classes(random, evidence.classes(), 1)[0];
            const Taxon denied = vote % 3 == 0 && tree.parent(label) != no_group ? Taxon(tree.parent(label)) : label;
            evidence.add_group_vote(
                ItemId{vote % 8}, {.annotator = AnnotatorId{vote % 3}, .group = tree.parent(denied), .denied = denied});
        }
        check_against_slow_version(evidence);
    }
}

TEST_CASE("lumps give what their classes would give one by one") {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        auto evidence =
            SimulatedCrowd<>({.sizes = {100, 1, 4}, .classified = static_cast<double>(seed % 2)}, seed).evidence;
        if (seed > 1) {
            evidence.set_taxonomy(random_tree(100, 12, random));
            coarsen_votes(evidence, 0.3, random);
        }
        const auto lumped = infer_pooled(evidence, {.fixed = all_fixed(unusual)});
        const auto whole = infer_pooled(evidence, {.fixed = all_fixed(unusual), .candidates = {.all_up_to = 100}});
        CHECK(lumped.posterior.listed() < 20);
        // The first guess and the crowd's accuracy take no account of a lump, which moves the result a little.
        CHECK(farthest(dense_in(lumped.posterior[ItemId{0}], evidence.taxonomy()),
                       whole.posterior[ItemId{0}].to_dense()) < 1e-3);
    }
}
