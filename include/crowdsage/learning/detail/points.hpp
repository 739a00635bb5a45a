#pragma once

#include <algorithm>
#include <bit>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/learning/features.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// What each item and example teaches: "Teachers" in docs/model.md.
namespace crowdsage::detail::learning {

enum class Source : std::uint8_t { votes, known, example };

/// A data point: an item's or example's features, and the class that it teaches. The weight is 0 if it teaches none.
struct Point {
    std::span<const float> features{};
    ClassId label = no_class;
    float weight = 0;
    Source source = Source::votes;

    /// Examples are no sample of the items, so they say nothing of how common a class is.
    [[nodiscard]] float items() const noexcept { return source == Source::example ? 0 : weight; }
};

/// Votes teach their leading class, with the weight (lead over the runner-up) / (votes + 1). So a lone vote has half
/// the weight of a known label, and a tie has none. A vote that follows a label which its voter could see counts for
/// nothing, or the classifier would learn its own suggestions.
inline void learn_from_votes(std::span<const Vote> votes, std::span<const VoteContext> contexts,
                             std::vector<ClassTally>& tallies, Point& point) {
    tallies.clear();
    for (std::size_t at = 0; at < votes.size(); ++at) {
        if (contexts.empty() || (contexts[at].shown != votes[at].label && !contexts[at].exposed)) {
            tallies.push_back({votes[at].label, votes[at].weight});
        }
    }
    merge_tallies(tallies);
    tallies.resize(tallies.size() + 2, {no_class, 0});
    std::ranges::partial_sort(tallies, tallies.begin() + 2, heavier);
    point.label = tallies[0].label;
    point.weight = static_cast<float>((tallies[0].weight - tallies[1].weight) / (total_weight(tallies) + 1));
}

/// A point for each item, and then one for each example.
template <class Scalar>
[[nodiscard]] std::vector<Point> points_of(const Evidence<Scalar>& evidence, const VoteTable& votes,
                                           const Features& features, const LabelledFeatures& examples) {
    std::vector<Point> points(evidence.items());
    std::vector<ClassTally> tallies;
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        const ItemId item{id};
        points[id].features = features[id];
        if (const auto known = evidence.known(item); known && !features[id].empty()) {
            points[id] = {features[id], *known, 1, Source::known};
        } else if (!features[id].empty()) {
            learn_from_votes(votes[item], votes.contexts(item), tallies, points[id]);
        }
    }
    for (std::size_t row = 0; row < examples.labels.size(); ++row) {
        const std::span<const float> own = examples.features[row];
        points.push_back({own, examples.labels[row], own.empty() ? 0.0F : 1.0F, Source::example});
    }
    return points;
}

/// Up to `count` of the points that have features. Each takes part with the probability chance(point). The features
/// decide which are drawn, and in what order, so that names and the order of rows do not.
template <class Chance>
[[nodiscard]] std::vector<Point> draw(std::span<const Point> points, std::size_t count, const Chance& chance) {
    std::vector<std::pair<double, std::size_t>> lots;
    for (std::size_t place = 0; place < points.size(); ++place) {
        if (const double own = points[place].features.empty() ? 0 : chance(points[place]); own > 0) {
            std::uint64_t sum = 0;
            for (const float number : points[place].features) {
                sum += std::bit_cast<std::uint32_t>(number);
            }
            if (const double lot = static_cast<double>(sum * 0x9e3779b97f4a7c15ULL >> 11U) * 0x1p-53; lot < own) {
                lots.emplace_back(lot / own, place);
            }
        }
    }
    std::vector<Point> drawn(std::min(count, lots.size()));
    std::ranges::partial_sort(lots, lots.begin() + std::ssize(drawn));
    std::transform(lots.begin(), lots.begin() + std::ssize(drawn), drawn.begin(),
                   [&](const auto& lot) { return points[lot.second]; });
    return drawn;
}

}  // namespace crowdsage::detail::learning
