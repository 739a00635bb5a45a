// Witnesses who are wrong together. Each test spoils a seeded crowd in one way, and checks the labels, the precision of
// the validated ones, and that the fit says what it found.

#include <crowdsage/evaluation/confidence.hpp>
#include <crowdsage/inference/annotator_report.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <crowdsage/inference/infer.hpp>
#include <crowdsage/simulation/detail/draws.hpp>

#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Ten classes, a classifier that is right about two times in three, and voters who are right three times in four.
struct Situation : SimulatedCrowd<> {
    VoteTable honest;

    explicit Situation(std::size_t votes, std::uint64_t seed, double classified = 1)
        : SimulatedCrowd({.sizes = {10, 3000, 30}, .votes_per_item = votes, .classified = classified}, seed),
          honest(evidence) {}

    void for_items(const auto& visit) {
        for (std::uint32_t id = 0; id < truth.size(); ++id) {
            visit(ItemId{id});
        }
    }

    /// Replaces each class of the classifier by what `change` gives; no_class drops it.
    void spoil_classifier(const auto& change) {
        for_items([&](ItemId item) {
            std::vector<ClassProbability<double>> listed;
            double sum = 0;
            for (const auto& [label, probability] : evidence.priors()[item].listed()) {
                if (change(label) != no_class) {
                    listed.push_back({change(label), probability});
                    sum += probability;
                }
            }
            std::ranges::for_each(listed, [&](auto& entry) { entry.probability /= sum; });
            evidence.set_prior(item, listed);
        });
    }

    /// Makes a vote name `shown` with this probability.
    void suggest(ItemId item, const Vote& vote, ClassId shown, double accepted, bool recorded) {
        evidence.add_vote(item, vote.annotator, detail::uniform(random) < accepted ? shown : vote.label,
                          {.shown = recorded ? shown : no_class});
    }

    /// Fits, and checks that what is validated is right. Two standard errors of the 1% that may be wrong are allowed.
    [[nodiscard]] InferenceResult<double> fit() {
        auto result = infer_pooled(evidence);
        double validated = 0;
        double wrong = 0;
        for_items([&](ItemId item) {
            if (const auto decision = decide(result.posterior, evidence, item);
                decision.status == LabelStatus::validated) {
                ++validated;
                wrong += decision.label != truth[index(item)] ? 1 : 0;
            }
        });
        CHECK(wrong <= 0.01 * validated + 2 * std::sqrt(0.01 * validated));
        return result;
    }

    [[nodiscard]] double by_majority() const { return accuracy(infer_majority(evidence).posterior); }
    [[nodiscard]] double by_votes_alone() const {
        Evidence<double> alone = evidence;
        alone.set_priors(DistributionTable<double>());
        return accuracy(infer_pooled(alone).posterior);
    }
};

}  // namespace

TEST_CASE("nothing is found amiss with honest echoes") {
    Situation honest(3, GENERATE(1U, 2U));
    const Findings findings = honest.fit().findings;
    CHECK(findings.lacking_classes.empty());
    CHECK(findings.classifier_mistakes.empty());
    CHECK_FALSE(findings.classifier_useless);
    CHECK_FALSE(findings.accepted_share);
    CHECK(findings.copied_share.value_or(1) < 0.05);
    CHECK(findings.linked_accounts.empty());
    CHECK(findings.twin_accounts.empty());
}

TEST_CASE("a first voter who accepts the classifier's suggestion is no second witness") {
    const bool recorded = GENERATE(false, true);
    Situation crowd(2, 3);
    Evidence<double> second_voters({crowd.evidence.sizes()});
    second_voters.set_priors(crowd.evidence.priors());
    crowd.for_items([&](ItemId item) {
        crowd.suggest(item, crowd.honest[item][0], crowd.evidence.priors()[item].top().label, 0.8, recorded);
        second_voters.add_vote(item, crowd.honest[item][1].annotator, crowd.honest[item][1].label);
    });
    const auto result = crowd.fit();
    CAPTURE(recorded);
    CHECK(crowd.accuracy(result.posterior) >
          crowd.accuracy(infer_pooled(second_voters).posterior) - (recorded ? 0.01 : 0.03));
    if (recorded) {
        CHECK_THAT(result.findings.accepted_share.value_or(0), near(0.8, 0.07));
    } else {
        CHECK(result.findings.copied_share.value_or(0) >
              0.35);  // It is 0.4, and is overstated, which is the safe side.
        CHECK(result.findings.copied_share.value_or(1) < 0.55);
    }
    const auto reports = report_annotators(result, crowd.evidence);
    CHECK(reports.front().echo_share.value_or(0) > 0.6);  // The lowest id always votes first, and the highest never.
    CHECK(reports.back().echo_share.value_or(1) < 0.2);
}

TEST_CASE("voters who follow the first do not outvote the classifier") {
    const bool recorded = GENERATE(false, true);
    Situation crowd(3, 4);
    crowd.for_items([&](ItemId item) {
        for (const Vote& vote : crowd.honest[item].subspan(1)) {
            crowd.suggest(item, vote, crowd.honest[item][0].label, 0.6, recorded);
        }
    });
    const auto result = crowd.fit();
    CAPTURE(recorded);
    CHECK(crowd.accuracy(result.posterior) > crowd.by_majority() + (recorded ? 0.01 : 0));
    if (recorded) {
        CHECK_THAT(result.findings.accepted_share.value_or(0), near(0.6, 0.07));
    }
}

TEST_CASE("classes that the classifier lacks can win") {
    Situation crowd(2, 5);
    crowd.spoil_classifier([](ClassId label) { return index(label) % 5 == 0 ? no_class : label; });
    const auto result = crowd.fit();
    CHECK(crowd.accuracy(result.posterior) > crowd.by_votes_alone());
    std::vector<ClassId> lacking = result.findings.lacking_classes;
    std::ranges::sort(lacking);
    CHECK(lacking == std::vector{ClassId{0}, ClassId{5}});
}

TEST_CASE("a classifier whose ids are off by one does no harm") {
    Situation crowd(3, 6);
    crowd.spoil_classifier([](ClassId label) { return static_cast<ClassId>((index(label) + 1) % 10); });
    const auto result = crowd.fit();
    CHECK(crowd.accuracy(result.posterior) > crowd.by_votes_alone() - 0.01);
    CHECK(result.findings.classifier_useless);
    REQUIRE(result.findings.classifier_mistakes.size() == 10);
    for (const ClassifierMistake& mistake : result.findings.classifier_mistakes) {
        CHECK(index(mistake.predicted) == (index(mistake.voted) + 1) % 10);
    }
}

TEST_CASE("scores in the wrong order of items do no harm, even on a small set") {
    const std::size_t classes = GENERATE(2, 10, 200);
    const std::uint32_t items = classes > 2 ? 400 : 1000;
    SimulatedCrowd<> crowd({.sizes = {classes, items, 30}, .votes_per_item = 3, .classified = 1}, 4);
    const DistributionTable<double> right = crowd.evidence.priors();
    CHECK(infer_pooled(crowd.evidence).model->parameters().classifier_floor < 0.5);
    crowd.evidence.set_priors(DistributionTable<double>());
    const double alone = crowd.accuracy(infer_pooled(crowd.evidence).posterior);
    for (std::uint32_t id = 0; id < items; ++id) {
        crowd.evidence.set_prior(ItemId{id}, {{right[ItemId{(id + 1) % items}].top().label, 0.95}});
    }
    CAPTURE(classes);
    CHECK(crowd.accuracy(infer_pooled(crowd.evidence).posterior) > alone - 0.02);
}

TEST_CASE("a crowd that guesses is not taken for scores in the wrong order") {
    Situation crowd(3, 6);
    crowd.for_items([&](ItemId item) {
        for (const Vote& vote : crowd.honest[item]) {
            crowd.evidence.add_vote(item, vote.annotator,
                                    static_cast<ClassId>(detail::uniform_index(crowd.random, 10)));
        }
    });
    CHECK(infer_pooled(crowd.evidence).model->parameters().classifier_floor < 0.5);
}

TEST_CASE("scores with a long tail do as well as if every class were a candidate") {
    constexpr std::size_t classes = 400;
    const double sharpness = GENERATE(1.0, 4.0);
    SimulatedCrowd<> crowd({.sizes = {classes, 600, 30}, .votes_per_item = 2, .classified = 0}, 3);
    for (std::uint32_t id = 0; id < 600; ++id) {
        std::vector<ClassProbability<double>> scores;
        double sum = 0;
        for (std::uint32_t label = 0; label < classes; ++label) {
            const double signal = ClassId{label} == crowd.truth[id] ? 4 : 0;
            scores.push_back({ClassId{label}, std::exp(sharpness * (signal + detail::normal(crowd.random)))});
            sum += scores.back().probability;
        }
        std::ranges::for_each(scores, [sum](auto& entry) { entry.probability /= sum; });
        crowd.evidence.set_prior(ItemId{id}, scores);
    }
    const auto sparse = infer_pooled(crowd.evidence);
    const auto dense = infer_pooled(crowd.evidence, {.candidates = {.all_up_to = classes}});
    CAPTURE(sharpness);
    CHECK(crowd.accuracy(sparse.posterior) > crowd.accuracy(dense.posterior) - 0.01);
    CHECK(crowd.accuracy(sparse.posterior) > crowd.accuracy(crowd.evidence.priors()));
    CHECK(sparse.model->parameters().temperature == Approx(dense.model->parameters().temperature).epsilon(0.1));
}

TEST_CASE("lone votes that agree with the classifier only by chance validate nothing") {
    Situation crowd(1, 6);
    crowd.spoil_classifier([](ClassId label) { return static_cast<ClassId>((index(label) + 5) % 10); });
    crowd.for_items([&](ItemId item) {
        crowd.evidence.set_prior(item, {{crowd.evidence.priors()[item].top().label, 0.9999}});
    });
    const auto result = crowd.fit();
    crowd.for_items([&](ItemId item) { REQUIRE(result.posterior[item].top().probability < 0.99); });
}

TEST_CASE("lists that often lack the true class validate no wrong pick") {
    const double complete = GENERATE(1.0, 0.6);
    std::vector<ClassId> truth;
    Random random(14);
    Evidence<double> evidence({.classes = 20, .items = 2000, .annotators = 30});
    for (std::uint32_t id = 0; id < 2000; ++id) {
        const auto classes = some_classes(random, 20, 5);  // The true one, three to offer, and one for a mistake.
        truth.push_back(classes[0]);
        const bool hard = id % 10 == 0;  // It misleads the classifier, and the voters guess.
        evidence.set_prior(ItemId{id}, {{classes[hard ? 4 : 0], hard ? 0.7 : 0.97}});
        const bool offered = detail::uniform(random) < complete;
        const auto choices = std::span(classes).subspan(offered ? 0 : 1, 3);
        for (const ClassId voter : some_classes(random, 30, 3)) {
            const bool sees = offered && detail::uniform(random) < (hard ? 0.3 : 0.8);
            evidence.add_vote(ItemId{id}, static_cast<AnnotatorId>(voter),
                              choices[sees ? 0 : detail::uniform_index(random, 3)], {.choices = choices});
        }
    }
    const auto top =
        reliability_table(infer_pooled(evidence).posterior, true_labels(truth), {.edges = {0, 0.99, 1}}).back();
    CAPTURE(complete);
    CHECK((complete < 1 || top.items > 300));
    CHECK((top.items == 0 || top.accuracy > 0.99));
}

TEST_CASE("shifted ids are found out where each of 500 classes has a few items") {
    SimulatedCrowd<> crowd({.sizes = {500, 2000, 30}, .classified = 1}, 6);
    for (std::uint32_t id = 0; id < 2000; ++id) {
        const auto [label, probability] = crowd.evidence.priors()[ItemId{id}].top();
        crowd.evidence.set_prior(ItemId{id}, {{static_cast<ClassId>((index(label) + 5) % 500), probability}});
    }
    const auto result = infer_pooled(crowd.evidence);
    CHECK(result.findings.classifier_useless);
    CHECK(crowd.accuracy(result.posterior) > 0.8);  // The classifier is never right.
}

TEST_CASE("voters who were shown the first vote are not all taken to be wrong when there is no classifier") {
    Situation crowd(3, 11, 0);
    const double accepted = GENERATE(0.0, 0.6);
    crowd.for_items([&](ItemId item) {
        const std::size_t first = index(item) % 3;
        for (const std::size_t later : {(first + 1) % 3, (first + 2) % 3}) {
            crowd.suggest(item, crowd.honest[item][later], crowd.honest[item][first].label, accepted, true);
        }
    });
    CAPTURE(accepted);
    CHECK(crowd.accuracy(crowd.fit().posterior) > crowd.by_majority() - 0.01);
}

TEST_CASE("thousands of agreeing votes are no less sure than a hundred") {
    const PooledModel<double> fresh;
    std::vector<Vote> votes(30'000);
    for (std::uint32_t annotator = 0; annotator < votes.size(); ++annotator) {
        votes[annotator] = {AnnotatorId{annotator}, ClassId{1}};
    }
    const Distribution<double> none(50);
    CHECK(fresh.score(none, votes)[ClassId{1}] > 0.99);
    CHECK(fresh.score(none, std::span(votes).first(100))[ClassId{1}] > 0.99);
}

TEST_CASE("a classifier that swaps two classes is corrected there and believed elsewhere") {
    Situation crowd(2, 7);
    crowd.spoil_classifier(
        [](ClassId label) { return index(label) % 5 == 2 ? static_cast<ClassId>(9 - index(label)) : label; });
    const auto result = crowd.fit();
    CHECK(crowd.accuracy(result.posterior) > crowd.by_votes_alone() + 0.02);
    CHECK_FALSE(result.findings.classifier_useless);
    CHECK(result.findings.classifier_mistakes.size() == 2);
}

TEST_CASE("one person with five accounts has one vote") {
    Situation crowd(5, 8, 0);
    const auto before = infer_pooled(crowd.evidence);
    std::vector<AnnotatorId> accounts{AnnotatorId{27}};
    while (accounts.size() < 5) {
        accounts.push_back(crowd.evidence.add_annotator());
    }
    crowd.for_items([&](ItemId item) {
        for (const Vote& vote : crowd.honest[item]) {
            for (const AnnotatorId account : std::span(accounts).first(vote.annotator == accounts[0] ? 5 : 0)) {
                crowd.evidence.add_vote(item, account, vote.label);
            }
        }
    });
    const auto result = crowd.fit();
    CHECK(result.findings.linked_accounts == std::vector<std::vector<AnnotatorId>>{accounts});
    CHECK(farthest(result.posterior.to_dense(), before.posterior.to_dense()) < 1e-9);
    CHECK(report_annotators(result, crowd.evidence).back().linked_to == accounts[0]);

    const PooledModel<double> model(result.model->save());
    CHECK(model.findings() == result.findings);
    const std::array votes{Vote{accounts[4], ClassId{1}}, Vote{accounts[2], ClassId{1}}};
    const Distribution<double> none(10);
    CHECK(model.score(none, votes) == model.score(none, std::array{Vote{accounts[0], ClassId{1}}}));
    const Explanation why = explain(model, ItemId{3000}, none, votes);
    CHECK_THAT(why.prior + why.adjustment + 2 * why.votes[0].log_odds, near(why.log_odds, 1e-6));
}

TEST_CASE("a second account of a good voter validates nothing") {
    Situation crowd(4, 12, 0);
    const std::vector twins{crowd.evidence.add_annotator(), crowd.evidence.add_annotator()};
    for (std::uint32_t id = 0; id < 2000; ++id) {
        const ClassId label = detail::uniform(crowd.random) < 0.9 ? crowd.truth[id] : crowd.any_class();
        std::ranges::for_each(twins, [&](AnnotatorId twin) { crowd.evidence.add_vote(ItemId{id}, twin, label); });
    }
    const auto result = crowd.fit();
    CHECK(result.findings.twin_accounts == std::vector<std::vector<AnnotatorId>>{twins});
    CHECK(result.findings.linked_accounts.empty());

    const PooledModel<double> model(result.model->save());
    CHECK(model.findings() == result.findings);
    const VoteTable votes(crowd.evidence);
    std::array<double, 2> surest{};  // With the twins' votes, and without.
    crowd.for_items([&](ItemId item) {
        double& most = surest[index(item) < 2000 ? 0 : 1];
        most = std::max({most, result.posterior[item].top().probability,
                         model.rescore(item, crowd.evidence.priors()[item], votes[item]).top().probability});
    });
    CHECK(surest[0] < 0.92);
    CHECK(surest[1] > 0.97);
}

TEST_CASE("votes that agree with the classifier elsewhere do not validate an item that it is unsure of") {
    Evidence<double> evidence({.classes = 5, .items = 2000, .annotators = 10});
    for (std::uint32_t id = 0; id < 2000; ++id) {
        evidence.set_prior(ItemId{id}, {{ClassId{id % 5}, 0.3}});
        for (std::uint32_t vote = 0; vote < 3 && id >= 5; ++vote) {
            evidence.add_vote(ItemId{id}, AnnotatorId{(id / 5 + vote) % 10}, ClassId{id % 5});
        }
    }
    const auto result = infer_pooled(evidence);
    CHECK(result.posterior[ItemId{0}].top().label == ClassId{0});
    CHECK(result.posterior[ItemId{0}].top().probability < 0.9);
    CHECK(result.model->score(evidence.priors()[ItemId{0}], {}).top().probability < 0.9);
}

TEST_CASE("ten good voters are sure of the class that nearly all items have") {
    const std::size_t rare_every = GENERATE(30, 1000);
    Random random(9);
    Evidence<double> evidence({.classes = 4, .items = 300, .annotators = 10});
    const auto truth = [&](std::uint32_t item) {
        return item % rare_every == 29 && rare_every < 300 ? 1 + item % 3 : 0;
    };
    for (std::uint32_t item = 0; item < 300; ++item) {
        for (std::uint32_t annotator = 0; annotator < 10; ++annotator) {
            const std::size_t slip = detail::uniform(random) < 0.9 ? 0 : 1 + detail::uniform_index(random, 3);
            evidence.add_vote(ItemId{item}, AnnotatorId{annotator}, static_cast<ClassId>((truth(item) + slip) % 4));
        }
    }
    const auto result = infer_pooled(evidence);
    int sure = 0;
    for (std::uint32_t item = 0; item < 300; ++item) {
        CHECK(result.posterior[ItemId{item}].top().label == ClassId{truth(item)});
        sure += result.posterior[ItemId{item}].top().probability > 0.95 ? 1 : 0;
    }
    CHECK(sure > 250);
}

TEST_CASE("a pick from a short list is not taken for a free vote") {
    Random random(10);
    Evidence<double> picked({.classes = 500, .items = 2000, .annotators = 40});
    std::vector<ClassId> truth;
    for (std::uint32_t id = 0; id < 2000; ++id) {
        const auto choices = some_classes(random, 500, 2);
        truth.push_back(choices[detail::uniform_index(random, 2)]);
        for (const ClassId voter : some_classes(random, 40, 2)) {
            const ClassId label =
                detail::uniform(random) < 0.5 ? truth.back() : choices[detail::uniform_index(random, 2)];
            picked.add_vote(ItemId{id}, static_cast<AnnotatorId>(voter), label, {.choices = choices});
        }
    }
    const auto result = infer_pooled(picked);
    const VoteTable votes(picked);
    double gap = 0;
    for (std::uint32_t id = 0; id < 2000; ++id) {
        const ItemId item{id};
        const auto [label, probability] = result.posterior[item].top();
        CHECK(probability < 0.99);
        gap += (probability - (label == truth[id] ? 1 : 0)) / 2000;
        const auto again = result.model->rescore(item, picked.priors()[item], votes[item], votes.contexts(item));
        CHECK_THAT(again[label], near(probability, 0.01));
    }
    CHECK(gap < 0);  // Nothing shows that these lists always have the true class, so it allows for some that do not.
    CHECK(gap > -0.15);
}

TEST_CASE("a model that has seen nothing does not take a bare label at its word") {
    const PooledModel<double> fresh;
    for (const std::size_t classes : {2, 1000}) {
        CHECK(fresh.score(Distribution<double>(classes, {{ClassId{1}, 1}}), {})[ClassId{1}] < 0.95);
    }
}

TEST_CASE("a model refuses contexts that do not fit the votes") {
    const PooledModel<double> fresh;
    const Distribution<double> none(3);
    const std::array votes{Vote{AnnotatorId{0}, ClassId{0}}};
    const std::array others{ClassId{1}, ClassId{2}};
    CHECK_THROWS_WITH(fresh.score(none, votes, std::array<VoteContext, 2>{}), says("2 contexts for 1 votes"));
    CHECK_THROWS_WITH(fresh.score(none, votes, std::array{VoteContext{.choices = others}}), says("not among"));
    CHECK_THROWS_WITH(fresh.score(none, votes, std::array{VoteContext{.shown = ClassId{3}}}), says("shown label is 3"));
}
