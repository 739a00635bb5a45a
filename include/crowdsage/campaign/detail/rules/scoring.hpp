#pragma once

// One item's probabilities between refits.

#include <algorithm>
#include <cmath>
#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/core/distribution.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// Quizzes and tasks have no use for more classes of a posterior, and every vote's record would carry them.
inline constexpr std::size_t kept_classes = 32;

/// A posterior as the campaign keeps it: its leading classes, with the others' mass in the rest.
template <class Scalar>
ItemDistribution<Scalar> shortened(ItemId item, const DistributionView<Scalar>& posterior) {
    ItemDistribution<Scalar> row = item_distribution(item, posterior);
    if (row.listed.size() > kept_classes) {
        std::sort(row.listed.begin(), row.listed.end(), likelier);
        for (; row.listed.size() > kept_classes; row.listed.pop_back()) {
            row.rest += row.listed.back().probability;
        }
        std::sort(row.listed.begin(), row.listed.end(), by_label);
    }
    return row;
}

/// Bayes' rule for the methods that leave no model behind. A vote is right with its annotator's skill, and otherwise
/// falls on one of a few look-alikes; it never counts against the class that it names.
template <class Scalar>
ItemDistribution<Scalar> weigh_by_skill(const CampaignState<Scalar>& state, ItemId item,
                                        const DistributionView<Scalar>& start, std::span<const Vote> votes) {
    constexpr double look_alikes = 9;      // The wrong choices of the largest quiz in the paper's sessions.
    constexpr double least_error = 0.001;  // Nobody is taken to be infallible, so no vote has infinite weight.
    if (votes.empty()) {
        return shortened(item, start);
    }
    const auto classes = static_cast<double>(start.classes());
    const auto floored = [&](double probability) { return std::log(std::max(probability, least_floor / classes)); };
    std::vector<ClassProbability<double>> scores;
    for (const auto& entry : start.listed()) {
        scores.push_back({entry.label, floored(entry.probability)});
    }
    const double unlisted = floored(start.rest_each());
    for (const Vote& vote : votes) {
        const Practice* practice = find_label(state.skills.practice(vote.annotator), vote.label);
        const double skill = practice != nullptr
                                 ? smoothed_accuracy(practice->right, practice->answered, state.skills.options().prior)
                                 : state.skills.untrained();
        const double ratio = std::min(classes - 1, look_alikes) * skill / std::max(1 - skill, least_error);
        find_or_insert(scores, {vote.label, unlisted}).probability += vote.weight * std::log(std::max(ratio, 1.0));
    }
    const double peak = std::min_element(scores.begin(), scores.end(), likelier)->probability;
    const double rest = std::exp(unlisted - peak) * (classes - static_cast<double>(scores.size()));
    double total = rest;
    for (auto& score : scores) {
        total += score.probability = std::exp(score.probability - peak);
    }
    ItemDistribution<Scalar> row{item, {}, static_cast<Scalar>(rest / total)};
    for (const auto& score : scores) {
        row.listed.push_back({score.label, static_cast<Scalar>(score.probability / total)});
    }
    return shortened(item, row.view(start.classes()));
}

/// An item's posterior from the classifier and all its votes.
template <class Scalar>
ItemDistribution<Scalar> score_item(const CampaignState<Scalar>& state, ItemId item) {
    const auto prior = state.evidence.priors()[item];
    std::vector<Vote> scratch;
    const std::span<const Vote> votes = state.votes(item, scratch);
    if (prior.listed().empty() && votes.empty()) {
        return {item};
    }
    if (state.options.inference != Method::pooled) {
        return weigh_by_skill(state, item, prior, votes);
    }
    const std::vector<VoteContext> contexts = state.contexts(item, votes);
    return shortened(item, state.model ? state.model->rescore(item, prior, votes, contexts)
                                       : state.unfitted.score(prior, votes, contexts));
}

/// The largest change in the probability of any class that either lists.
template <class Scalar>
double largest_difference(const DistributionView<Scalar>& a, const DistributionView<Scalar>& b) {
    Scalar largest = 0;
    auto left = a.listed();
    auto right = b.listed();
    while (!left.empty() || !right.empty()) {
        const ClassId label =
            std::min(left.empty() ? no_class : left[0].label, right.empty() ? no_class : right[0].label);
        const auto take = [label](auto& entries, const DistributionView<Scalar>& whole) {
            if (entries.empty() || entries[0].label != label) {
                return whole.rest_each();
            }
            return std::exchange(entries, entries.subspan(1))[0].probability;
        };
        largest = std::max(largest, std::abs(take(left, a) - take(right, b)));
    }
    return largest;
}

}  // namespace crowdsage::detail
