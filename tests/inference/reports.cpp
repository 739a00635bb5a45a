#include <crowdsage/inference/annotator_report.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <crowdsage/inference/majority.hpp>
#include <crowdsage/inference/precision.hpp>

#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Calibrated labels whose chance of being wrong is spread from 0.0001 to 0.3 on a log scale.
std::vector<HeldOutLabel> calibrated_labels(std::size_t count, Random& random) {
    std::vector<HeldOutLabel> labels(count);
    for (HeldOutLabel& label : labels) {
        label.probability = 1 - 0.3 * std::pow(3000, -detail::uniform(random));
        label.right = detail::uniform(random) < label.probability;
    }
    return labels;
}

/// The precision of such labels above a threshold.
double true_precision(double threshold) {
    return 1 - (1 - threshold - 1e-4) / std::log((1 - threshold) / 1e-4);
}

}  // namespace

TEST_CASE("an explanation's effects add up to the odds of the winner against the runner-up") {
    const auto evidence =
        SimulatedCrowd<>({.sizes = {40, 200, 12}, .classified = 0.6, .hesitant = 0.1, .quiz_answers = 200}, 1).evidence;
    const auto result = infer_pooled(evidence);
    const VoteTable votes(evidence);
    for (std::uint32_t id = 0; id < 200; ++id) {
        const ItemId item{id};
        const Explanation why = explain(result, evidence, item);
        CHECK(why.winner == result.posterior[item].top().label);
        CHECK_THAT(why.log_odds,
                   near(std::log(result.posterior[item][why.winner] / result.posterior[item][why.runner_up])));
        REQUIRE(why.votes.size() == votes[item].size());
        const Explanation again = explain(*result.model, item, evidence.priors()[item], votes[item]);
        double sum = again.prior + again.adjustment;
        for (const VoteEffect& effect : again.votes) {
            sum += effect.log_odds;
            CHECK((effect.vote.label != again.winner || effect.log_odds > 0));
        }
        CHECK_THAT(sum, near(again.log_odds, 1e-6));
    }
}

TEST_CASE("an explanation flags a winner that nobody voted for") {
    Evidence<double> evidence({.classes = 3, .items = 4, .annotators = 1});
    for (const ItemId item : {ItemId{0}, ItemId{1}, ItemId{2}}) {
        evidence.set_prior(item, {{ClassId{0}, 0.998}, {ClassId{1}, 0.0015}});
    }
    evidence.add_vote(ItemId{0}, AnnotatorId{0}, ClassId{1});
    evidence.add_vote(ItemId{1}, AnnotatorId{0}, ClassId{0});
    evidence.add_vote(ItemId{3}, AnnotatorId{0}, ClassId{0});
    evidence.set_known(ItemId{3}, ClassId{2});
    const auto result = infer_pooled(evidence);
    const Explanation overruled = explain(result, evidence, ItemId{0});
    CHECK(overruled.nobody_voted_for_winner);
    CHECK(overruled.prior > 0);
    CHECK(overruled.votes[0].log_odds < 0);
    CHECK_FALSE(explain(result, evidence, ItemId{1}).nobody_voted_for_winner);
    CHECK_FALSE(explain(result, evidence, ItemId{2}).nobody_voted_for_winner);
    const Explanation known = explain(result, evidence, ItemId{3});
    CHECK((known.winner == ClassId{2} && known.runner_up == ClassId{0} && known.log_odds < 0));
    CHECK_THROWS_WITH(explain(infer_majority(evidence), evidence, ItemId{0}), says("only the method pooled"));
    CHECK_THROWS_WITH(explain(result, evidence, ItemId{4}), says("item is 4"));
    evidence.add_item();
    CHECK_THROWS_WITH(explain(result, evidence, ItemId{0}), says("the evidence that the result was inferred from"));
}

TEST_CASE("an annotator's report counts votes, classes mastered and confusions") {
    Evidence<double> evidence({.classes = 3, .items = 11, .annotators = 2});
    for (std::uint32_t item = 0; item < 10; ++item) {
        evidence.set_known(ItemId{item}, ClassId{item % 2});
        evidence.add_vote(ItemId{item}, AnnotatorId{0}, ClassId{item % 2 == 1 && item < 6 ? 2 : item % 2});
    }
    evidence.add_vote(ItemId{10}, AnnotatorId{0}, {ClassId{0}, ClassId{1}});
    evidence.add_quiz_answer({AnnotatorId{0}, ClassId{2}, {ClassId{0}}});
    const auto reports = report_annotators(infer_pooled(evidence), evidence);
    const AnnotatorReport& report = reports[0];
    CHECK((report.votes == 11 && report.checked_votes == 10 && report.quiz_answers == 1 && report.quiz_right == 0));
    CHECK_THAT(*report.accuracy, near(0.7));
    CHECK_THAT(report.accuracy_low, near(0.3968, 1e-4));  // Wilson's interval for 7 of 10.
    CHECK_THAT(report.accuracy_high, near(0.8922, 1e-4));
    CHECK(report.mastered == std::vector{ClassId{0}});
    REQUIRE(report.confusions.size() == 2);
    CHECK((report.confusions[0].true_class == ClassId{1} && report.confusions[0].answer == ClassId{2} &&
           report.confusions[0].count == 3));
    CHECK((reports[1].votes == 0 && !reports[1].accuracy));
}

TEST_CASE("annotators' intervals cover their true accuracy", "[threads]") {
    const SimulatedCrowd<> crowd({.sizes = {5, 2000, 200}}, 2);
    const auto reports = report_annotators(infer_pooled(crowd.evidence), crowd.evidence, {.threads = 2});
    double covered = 0;
    double width = 0;
    for (std::uint32_t id = 0; id < 200; ++id) {
        const double truth = crowd.accuracy_of(AnnotatorId{id});
        covered += reports[id].accuracy_low <= truth && truth <= reports[id].accuracy_high ? 1 : 0;
        width += reports[id].accuracy_high - reports[id].accuracy_low;
    }
    CHECK(covered / 200 >= 0.92);
    CHECK(width / 200 < 0.55);
}

TEST_CASE("a held-out label does not help its own item") {
    SimulatedCrowd<> crowd({.sizes = {5, 60, 6}, .known = 0.3}, 3);
    const auto before = hold_out_known(crowd.evidence);
    REQUIRE(before.size() > 10);
    const auto changed = std::ranges::find(before, true, &HeldOutLabel::right);
    crowd.evidence.set_known(changed->item, static_cast<ClassId>((index(crowd.truth[index(changed->item)]) + 1) % 5));
    const HeldOutLabel after = hold_out_known(crowd.evidence)[static_cast<std::size_t>(changed - before.begin())];
    CHECK(after.probability == changed->probability);
    CHECK_FALSE(after.right);
    CHECK(hold_out_known(Evidence<double>({.classes = 2, .items = 3})).empty());
    CHECK_THROWS_WITH(hold_out_known(crowd.evidence, {}, 0), says("folds is 0"));
}

TEST_CASE("the precision's interval is Clopper and Pearson's, and few labels are called too few") {
    std::vector<HeldOutLabel> labels(100, {{}, 0.995, true});
    labels[0].right = labels[1].right = false;
    labels.push_back({{}, 0.5, false});
    const PrecisionEstimate estimate = estimate_precision(labels);
    CHECK((estimate.validated == 100 && estimate.right == 98 && estimate.precision == 0.98));
    CHECK_THAT(estimate.low, near(0.929616, 1e-6));
    CHECK_THAT(estimate.high, near(0.997569, 1e-6));
    CHECK_FALSE(estimate_precision(std::span(labels).first(29)).precision);
    CHECK((estimate_precision({}).low == 0 && estimate_precision({}).high == 1));
    CHECK_THROWS_WITH(estimate_precision(labels, 1.5), says("threshold is 1.5"));

    using Outcome = ThresholdAdvice::Outcome;
    CHECK(threshold_for_precision(labels, 0.99).outcome == Outcome::too_few);
    CHECK(threshold_for_precision(labels, 0.99).needed == 368);
    CHECK(threshold_for_precision({}, 0.9).outcome == Outcome::too_few);
    CHECK(threshold_for_precision(labels, 0.9).estimate.threshold == 0.5);
    CHECK(threshold_for_precision(std::vector<HeldOutLabel>(200, {{}, 1, false}), 0.9).outcome ==
          Outcome::out_of_reach);
    CHECK_THROWS_WITH(threshold_for_precision(labels, 1), says("wanted precision is 1"));
}

TEST_CASE("the advised threshold reaches the wanted precision") {
    Random random(4);
    int reached = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const ThresholdAdvice advice = threshold_for_precision(calibrated_labels(600, random), 0.98);
        REQUIRE(advice.outcome != ThresholdAdvice::Outcome::out_of_reach);
        reached +=
            advice.outcome == ThresholdAdvice::Outcome::found && true_precision(advice.estimate.threshold) >= 0.98 ? 1
                                                                                                                   : 0;
    }
    CHECK(reached >= 90);
}
