#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

// What the counts say of one annotator. Nothing here changes a probability.
namespace crowdsage::detail::pooled {

/// The probability that a share is below a limit, if it is estimated at `mean` from so many observations.
[[nodiscard]] inline double chance_below(double limit, double mean, double observations) {
    return std::erfc((mean - limit) / std::sqrt(2 * mean * (1 - mean) / (observations + 1) + tiny)) / 2;
}

/// The probability that an annotator does not look. Such a person gets less than a third of the way from the rate at
/// which their answers would be right on random items to the crowd's accuracy, or copies the classifier on most items.
[[nodiscard]] inline double inattention(const Totals& own, const ScoringModel& model) {
    const double usual = accuracy_of(model.counts.totals.answers());
    const double lucky = pool(own.lucky, own.classes.total(), 0.5, 1e-3);
    const auto odds_below = [&, limit = lucky + positive(usual - lucky) / 3](const Outcomes<>& answers) {
        const double votes = std::min(answers.total(), own.votes);  // A known label adds no observations.
        const double accuracy = pool(votes * answers.right / (answers.total() + tiny), votes, usual, 2);
        return odds_of(chance_below(limit, accuracy, votes + 2));
    };
    const double copies = echo_rate(own, Prompt::classifier, model.parameters);
    return 1 - chance_below(0.5, copies, own.copied.prompted + echo_strength) /
                   (1 + inattention_odds * odds_below(own.classes) / std::max(odds_below({}), inattention_odds));
}

/// The share of an annotator's votes that stop at this rank or above, pulled towards the crowd's share.
[[nodiscard]] inline double stop_share(const Totals& own, const Totals& crowd, std::size_t rank) {
    const auto stops = [rank](const Totals& totals) {
        const auto higher = std::span(totals.stops).subspan(std::min(rank, totals.stops.size()) - 1);
        return std::accumulate(higher.begin(), higher.end(), 0.0);
    };
    return rank == 0 ? 1 : pool(stops(own), own.votes, stops(crowd) / (crowd.votes + tiny), assumed_votes);
}

/// An annotator's expected answer to an item of one class. Each answer that the counts single out is scored as the only
/// vote on a made-up item, and the others share what is left.
template <class Scalar>
[[nodiscard]] Distribution<Scalar> confusion_row(const Model& model, AnnotatorId annotator, ClassId truth,
                                                 Scorer& scorer) {
    const std::size_t classes = model.sizes.classes;
    std::vector<ClassProbability<Scalar>> listed;
    double sum = 0;
    for (std::uint32_t id = 0; id < classes; ++id) {
        const ClassId answer{id};
        if (classes > model.rule.options.all_up_to && answer != truth && model.counts.crowd.row(answer)[truth] == 0 &&
            model.counts.of(annotator).mistakes[{truth, answer}] == 0) {
            continue;
        }
        const VoteRecord vote = VoteRecord::of(annotator, answer, 1);
        const std::array labels{std::min(truth, answer), std::max(truth, answer)};
        const DistributionView<Scalar> no_scores(Unchecked{}, classes, {}, 1);
        const auto candidates = std::span(labels).first(answer == truth ? 1 : 2);
        scorer.load(model, Item<Scalar>{no_scores, false, no_group, model.taxonomy, {&vote, 1}, {}, candidates}, {});
        scorer.score();
        listed.push_back({answer, static_cast<Scalar>(scorer.scored()[0].alone(scorer.slots.slot_of(truth)))});
        sum += listed.back().probability;
    }
    const double rest = listed.size() < classes ? std::max(1 - sum, tiny) : 0;
    for (auto& entry : listed) {
        entry.probability = static_cast<Scalar>(entry.probability / (sum + rest));
    }
    return {Unchecked{}, classes, std::move(listed), static_cast<Scalar>(rest / (sum + rest))};
}

}  // namespace crowdsage::detail::pooled
