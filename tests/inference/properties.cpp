// What holds of `pooled` on any evidence.

#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/detail/pooled/fit/update.hpp>
#include <crowdsage/inference/detail/pooled/model/quiz_records.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <crowdsage/inference/infer.hpp>
#include <numeric>

#include "core/trees.hpp"
#include "inference/crowds.hpp"
#include "inference/released_evidence.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

std::vector<std::uint32_t> shuffled_ids(std::size_t count, Random& random) {
    std::vector<std::uint32_t> ids(count);
    std::iota(ids.begin(), ids.end(), 0);
    portable::shuffle(ids, random);
    return ids;
}

/// The same evidence under other ids, entered in another order.
struct Renamed {
    std::vector<std::uint32_t> classes, items, annotators;
    Evidence<double> evidence;

    Renamed(const Evidence<double>& old, Random& random)
        : classes(shuffled_ids(old.classes(), random)),
          items(shuffled_ids(old.items(), random)),
          annotators(shuffled_ids(old.annotators(), random)),
          evidence(old.sizes()) {
        const VoteTable votes(old);
        for (const std::uint32_t id : shuffled_ids(old.items(), random)) {
            const ItemId item{items[id]};
            std::vector<ClassProbability<double>> scores;
            for (const auto& [label, probability] : old.priors()[ItemId{id}].listed()) {
                scores.push_back({of(label), probability});
            }
            evidence.set_prior(item, scores);
            if (const auto known = old.known(ItemId{id})) {
                evidence.set_known(item, of(*known));
            }
            std::map<AnnotatorId, std::vector<ClassId>> answers;
            for (const Vote& vote : votes[ItemId{id}]) {
                answers[of(vote.annotator)].push_back(of(vote.label));
            }
            for (const auto& [annotator, answer] : answers) {
                evidence.add_vote(item, annotator, answer);
            }
        }
        for (const std::uint32_t position : shuffled_ids(old.quiz_answers(), random)) {
            const QuizAnswerView quiz = old.quiz_answer(position);
            QuizAnswer renamed{of(quiz.annotator), of(quiz.true_class), {}};
            std::ranges::transform(quiz.answer, std::back_inserter(renamed.answer),
                                   [this](ClassId label) { return of(label); });
            evidence.add_quiz_answer(renamed);
        }
    }

    [[nodiscard]] ClassId of(ClassId label) const { return ClassId{classes[index(label)]}; }
    [[nodiscard]] AnnotatorId of(AnnotatorId annotator) const { return AnnotatorId{annotators[index(annotator)]}; }
};

/// The mean distance between two results' best probabilities, over the items that neither knows.
double mean_shift(const InferenceResult<double>& one, const InferenceResult<double>& other,
                  const Evidence<double>& evidence) {
    double sum = 0;
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        const ItemId item{id};
        sum += evidence.known(item)
                   ? 0
                   : std::abs(one.posterior[item].top().probability - other.posterior[item].top().probability);
    }
    return sum / static_cast<double>(evidence.items());
}

double share_above(const InferenceResult<double>& result, double threshold) {
    const Eigen::ArrayXd best = result.posterior.to_dense().rowwise().maxCoeff();
    return (best >= threshold && best < 1).cast<double>().mean();
}

/// Adds an item with the votes of another.
ItemId add_copy(Evidence<double>& evidence, const VoteTable& votes, ItemId original) {
    const ItemId item = evidence.add_item();
    evidence.set_prior(item, Distribution<double>(evidence.priors()[original]));
    for (const Vote& vote : votes[original]) {
        evidence.add_vote(item, vote.annotator, vote.label);
    }
    return item;
}

}  // namespace

TEST_CASE("names and order change no probability") {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        SimulatedCrowd<> crowd({.sizes = {std::array{2U, 5U, 60U, 400U}[seed % 4], 300, 20},
                                .votes_per_item = 2 + seed % 5,
                                .classified = static_cast<double>(seed % 3) / 2,
                                .known = 0.05,
                                .hesitant = 0.1,
                                .quiz_answers = seed % 2 * 200,
                                .worst = 0.3},
                               seed);
        const Renamed renamed(crowd.evidence, crowd.random);
        const Eigen::MatrixXd after = infer_pooled(renamed.evidence).posterior.to_dense();
        CAPTURE(seed);
        CHECK(farthest(after(renamed.items, renamed.classes), infer_pooled(crowd.evidence).posterior.to_dense()) <
              1e-4);
    }
}

TEST_CASE("one more agreeing vote never lowers a label") {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        const SimulatedCrowd<> crowd({.sizes = {std::array{2U, 5U, 60U, 400U}[seed % 4], 400, 12},
                                      .votes_per_item = 1 + seed % 5,
                                      .classified = static_cast<double>(seed % 3) / 2,
                                      .quiz_answers = 200,
                                      .worst = 0.65},
                                     seed);
        const auto result = infer_pooled(crowd.evidence);
        const VoteTable table(crowd.evidence);
        int lowered = 0;
        for (std::uint32_t id = 0; id < 100; ++id) {
            const ItemId item{id};
            std::vector<Vote> votes(table[item].begin(), table[item].end());
            const ClassId label = votes[0].label;
            double before = result.posterior[item][label];
            for (std::uint32_t voter = 0; voter < 20; ++voter) {  // The last eight are new.
                if (std::ranges::count(votes, AnnotatorId{voter}, &Vote::annotator) == 0) {
                    votes.push_back({AnnotatorId{voter}, label});
                    const double after = result.model->rescore(item, crowd.evidence.priors()[item], votes)[label];
                    lowered += after < std::exchange(before, after) ? 1 : 0;
                }
            }
        }
        CAPTURE(seed);
        CHECK(lowered == 0);
    }
}

TEST_CASE("no further known label makes the results jump") {
    const double classified = GENERATE(0.0, 1.0);
    SimulatedCrowd<> crowd({.sizes = {20, 500, 20}, .votes_per_item = 4, .classified = classified, .misleading = 0.02},
                           1);
    auto before = infer_pooled(crowd.evidence);
    for (std::uint32_t id = 0; id < 130; ++id) {
        crowd.evidence.set_known(ItemId{id}, crowd.truth[id]);
        auto after = infer_pooled(crowd.evidence);
        CAPTURE(classified, id);
        CHECK(mean_shift(before, after, crowd.evidence) < 0.04);
        before = std::move(after);
    }
}

TEST_CASE("unused classes change next to nothing, also past the number at which lumps begin") {
    const double classified = GENERATE(0.0, 1.0);
    const std::size_t classes = GENERATE(2, 15);
    SimulatedCrowd<> crowd({.sizes = {classes, 1000, 20}, .votes_per_item = 5, .classified = classified}, 2);
    const auto before = infer_pooled(crowd.evidence);
    for (int added = 1; added <= 10; ++added) {
        crowd.evidence.add_class();
        const auto after = infer_pooled(crowd.evidence);
        CAPTURE(classified, classes, added);
        CHECK(mean_shift(before, after, crowd.evidence) < 0.005);
        CHECK_THAT(share_above(after, 0.99), near(share_above(before, 0.99), 0.03));
    }
}

TEST_CASE("no further vote makes the other items jump") {
    const double classified = GENERATE(0.0, 1.0);
    const SimulatedCrowd<> crowd({.sizes = {10, 60, 15}, .votes_per_item = 12, .classified = classified}, 3);
    const VoteTable votes(crowd.evidence);
    Evidence<double> evidence(crowd.evidence.sizes());
    evidence.set_priors(crowd.evidence.priors());
    auto before = infer_pooled(evidence);
    for (std::uint32_t count = 0; count < 60 * 12; ++count) {
        const ItemId item{count % 60};
        const Vote& vote = votes[item][(count / 60 + count) % 12];
        evidence.add_vote(item, vote.annotator, vote.label);
        auto after = infer_pooled(evidence);
        const double own = std::abs(after.posterior[item].top().probability - before.posterior[item].top().probability);
        CAPTURE(classified, count);
        REQUIRE(mean_shift(before, after, evidence) - own / 60 < 0.02 + 0.1 / (1 + std::max(count - 60.0, 0.0) / 10));
        before = std::move(after);
    }
}

TEST_CASE("on independent voters it never loses to the majority beyond noise") {
    const std::size_t votes = GENERATE(3, 5, 9, 30, 100, 500);
    const std::size_t classes = GENERATE(2, 5, 50);
    const auto [worst, best] =
        GENERATE(std::pair(0.6, 0.6), std::pair(0.75, 0.75), std::pair(0.99, 0.99), std::pair(0.5, 0.9));
    const std::size_t items = std::clamp<std::size_t>(6000 / votes, 60, 600);
    const SimulatedCrowd<> crowd(
        {.sizes = {classes, items, votes * (1 + votes % 2)}, .votes_per_item = votes, .worst = worst, .best = best},
        votes);
    const auto majority = infer_majority(crowd.evidence).posterior;
    const auto pooled = infer_pooled(crowd.evidence).posterior;
    double lost = 0;
    double won = 0;
    for (std::uint32_t id = 0; id < items; ++id) {
        const auto is_right = [&](const auto& posterior) {
            return posterior[ItemId{id}].top().label == crowd.truth[id];
        };
        lost += is_right(majority) && !is_right(pooled) ? 1 : 0;
        won += is_right(pooled) && !is_right(majority) ? 1 : 0;
    }
    CAPTURE(votes, classes, worst, best, items, lost, won);
    CHECK(lost - won <= 2.5 * std::sqrt(lost + won));  // A sign test, which allows for the 72 crowds.
}

TEST_CASE("stray votes on a common class do not make a rare one win") {
    Random random(4);
    Evidence<double> evidence({.classes = 3, .items = 1500, .annotators = 20});
    std::vector<TrueLabel> truth;
    for (std::uint32_t id = 0; id < 1500; ++id) {
        const std::size_t label = id % 32 < 3 ? id % 32 : 0;
        truth.push_back({ItemId{id}, static_cast<ClassId>(label)});
        for (std::uint32_t voter = 0; voter < 20; ++voter) {
            const std::size_t slip = portable::uniform(random) < 0.7 ? 0 : 1 + portable::uniform_index(random, 2);
            evidence.add_vote(ItemId{id}, AnnotatorId{voter}, static_cast<ClassId>((label + slip) % 3));
        }
    }
    CHECK(accuracy(infer_pooled(evidence).posterior, truth) >
          accuracy(infer_majority(evidence).posterior, truth) - 0.005);
}

TEST_CASE("hundreds of independent votes stay sure, though a quarter of them dissent") {
    const std::size_t votes = GENERATE(100, 500);
    const SimulatedCrowd<> crowd({.sizes = {2, 60, votes}, .votes_per_item = votes, .worst = 0.75, .best = 0.75}, 5);
    CHECK(infer_pooled(crowd.evidence).posterior.to_dense().rowwise().maxCoeff().mean() > 0.85);
}

TEST_CASE("a few known labels against unanimous voters lower the others by about their share") {
    Evidence<double> evidence({.classes = 2, .items = 1000, .annotators = 3});
    for (std::uint32_t pair = 0; pair < 3000; ++pair) {
        evidence.add_vote(ItemId{pair / 3}, AnnotatorId{pair % 3}, ClassId{pair / 3 % 2});
    }
    for (std::uint32_t wrong = 0; wrong < 12; ++wrong) {
        for (std::uint32_t id = 0; id < 300; ++id) {
            evidence.set_known(ItemId{id}, ClassId{(id < wrong ? id + 1 : id) % 2});
        }
        CAPTURE(wrong);
        CHECK_THAT(infer_pooled(evidence).posterior[ItemId{999}][ClassId{1}], near(1 - wrong / 300.0, 0.01));
    }
}

TEST_CASE("one dissenter among five experts does not outvote the other four") {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const SimulatedCrowd<> crowd(
            {.sizes = {seed % 2 == 0 ? 2U : 5U, 300, 5}, .votes_per_item = 5, .worst = 0.99, .best = 0.99}, seed);
        CHECK(crowd.accuracy(infer_pooled(crowd.evidence).posterior) >=
              crowd.accuracy(infer_majority(crowd.evidence).posterior));
    }
}

TEST_CASE("a fit, rescore and explain agree under every feature") {
    const Evidence<double> evidence = released_evidence(GENERATE(2U, 4U));
    const auto result = infer_pooled(evidence);
    REQUIRE(result.findings.linked_accounts.size() == 1);
    const VoteTable votes(evidence);
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        const ItemId item{id};
        const auto contexts = votes.contexts(item);
        const ItemEvidence<double> given{evidence.priors()[item],
                                         votes[item],
                                         contexts,
                                         votes.group_votes(item),
                                         evidence.known_taxon(item).group(),
                                         nullptr,
                                         evidence.calibrated(item)};
        const Distribution<double> again = result.model->rescore(item, given);
        const Explanation why = explain(*result.model, item, given);
        CAPTURE(id);
        CHECK(why.winner == again.top().label);
        CHECK_THAT(why.log_odds, near(std::log(again[why.winner] / again[why.runner_up])));
        if (evidence.known(item)) {
            CHECK(std::ranges::count(result.held_out, HeldOutLabel{item, again.top().probability,
                                                                   why.winner == evidence.known(item)}) == 1);
        } else {
            CHECK(again == Distribution<double>(result.posterior[item]));
            CHECK(explain(result, evidence, item).log_odds == why.log_odds);
        }
    }
}

TEST_CASE("an update agrees with a fit under every feature") {
    Evidence<double> evidence = released_evidence(GENERATE(2U, 4U));
    const PooledModel<double> model = *infer_pooled(evidence).model;
    const VoteTable votes(evidence);
    const std::size_t first_quiz_answer = evidence.quiz_answers();
    std::vector<ItemId> changed(128);
    std::ranges::generate(changed, [next = 0U]() mutable { return ItemId{next++}; });
    SECTION("when nothing is new") {}
    SECTION("with new items, votes and quiz answers") {
        changed = {ItemId{128}, add_copy(evidence, votes, ItemId{3}), add_copy(evidence, votes, ItemId{6})};
        evidence.add_vote(ItemId{128}, evidence.add_annotator(), ClassId{2});
        evidence.add_quiz_answer({AnnotatorId{6}, ClassId{1}, {ClassId{2}}});
    }
    detail::pooled::Changes<double> changes{evidence.sizes()};
    const VoteTable now(evidence);
    for (const ItemId item : changed) {
        const std::vector<VoteContext> contexts = now.contexts(item);
        changes.items.push_back(item,
                                {evidence.priors()[item], now[item], contexts, now.group_votes(item),
                                 evidence.known_taxon(item).group(), nullptr, evidence.calibrated(item)},
                                evidence.known_taxon(item).label());
    }
    detail::pooled::append_quiz_records(evidence, first_quiz_answer, changes.quizzes);
    const auto updated = detail::pooled::update(model, changes, Parallel());
    const auto fitted = infer_pooled(evidence, {.fixed = all_fixed(model.parameters())});
    REQUIRE(updated.items.size() >= 3);
    for (std::size_t position = 0; position < updated.items.size(); ++position) {
        CAPTURE(updated.items[position]);
        CHECK(farthest(updated.posteriors[position].to_dense(), fitted.posterior[updated.items[position]].to_dense()) <
              0.02);
    }
}
