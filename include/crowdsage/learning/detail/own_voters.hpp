#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/learning/detail/model.hpp>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

// Keeps voters from confirming themselves by their votes on other items: "Own voters" in docs/learning.md.
namespace crowdsage::detail::learning {

/// A class of which one of an item's voters has taught this share is no witness at all.
inline constexpr double owned_share = 0.6;

/// The part of a lesson that each vote for its class has taught.
[[nodiscard]] inline double part_of_each(const Lesson& lesson, std::span<const Vote> votes) {
    const bool by_votes = lesson.source == Source::votes && lesson.weight > 0;
    return by_votes ? lesson.weight / static_cast<double>(std::ranges::count(votes, lesson.label, &Vote::label)) : 0;
}

/// With s the largest share of an item's leading class that one of its voters has taught on other items:
///
///     p ~ p^(1 - (s / owned_share)^2), where the exponent stays just above 0, so that the classes keep their order
template <class Scalar>
void flatten_for_own_voters(DistributionTable<Scalar>& scores, const VoteTable& votes, std::span<const Lesson> lessons,
                            const ClassSums& sums) {
    const auto key = [](const Vote& vote, ClassId label) {
        return std::uint64_t{index(vote.annotator)} << 32U | index(label);
    };
    std::unordered_map<std::uint64_t, double> taught;
    for (std::uint32_t id = 0; id < scores.items(); ++id) {
        const double part = part_of_each(lessons[id], votes[ItemId{id}]);
        for (const Vote& vote : votes[ItemId{id}]) {
            taught[key(vote, vote.label)] += vote.label == lessons[id].label ? part : 0;
        }
    }
    std::vector<ClassProbability<Scalar>> listed;
    for (std::uint32_t id = 0; id < scores.items(); ++id) {
        const ItemId item{id};
        const DistributionView<Scalar> row = scores[item];
        if (row.listed().empty()) {
            continue;
        }
        const ClassId leader = std::ranges::min(row.listed(), likelier).label;
        const Lesson own = lessons[id].label == leader ? lessons[id] : Lesson();
        const double part = part_of_each(own, votes[item]);
        const auto key_of = [&](const Vote& vote) { return key(vote, vote.label); };
        double most = 0;
        for (const Vote& vote : votes[item]) {
            const auto found = taught.find(key(vote, leader));
            const bool named = std::ranges::binary_search(votes[item], key(vote, leader), {}, key_of);
            most = std::max(most, found != taught.end() ? found->second - (named ? part : 0) : 0);
        }
        if (const double share = most / (sums.weights[sums.slot_of(leader)] - own.weight) / owned_share; share > 0) {
            const double power = std::max(1 - share * share, 0.01);
            listed.assign(row.listed().begin(), row.listed().end());
            double total =
                static_cast<double>(scores.classes() - listed.size()) * std::pow(double{row.rest_each()}, power);
            for (auto& entry : listed) {
                total += entry.probability = static_cast<Scalar>(std::pow(double{entry.probability}, power));
            }
            std::ranges::for_each(
                listed, [total](auto& entry) { entry.probability = static_cast<Scalar>(entry.probability / total); });
            scores.set(item, listed);
        }
    }
}

}  // namespace crowdsage::detail::learning
