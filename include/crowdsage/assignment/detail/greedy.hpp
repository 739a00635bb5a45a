#pragma once

// The two methods that take pairs one at a time: `greedy` and `coverage`.

#include <algorithm>
#include <bit>
#include <cmath>
#include <crowdsage/assignment/detail/graph.hpp>
#include <crowdsage/core/buffer.hpp>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Drops the leading edges whose annotators are full, and returns whether any edge is left.
inline bool skip_full(std::span<Edge>& edges, const Capacities& left) noexcept {
    while (!edges.empty() && left.annotators[edges.front().other] == 0) {
        edges = edges.subspan(1);
    }
    return !edges.empty();
}

/// Uses up an item's leading edge.
inline Match take_first(std::uint32_t item, std::span<Edge>& edges, Capacities& left) noexcept {
    const Match match{item, edges.front().other};
    --left.items[item];
    --left.annotators[match.annotator];
    edges = edges.subspan(1);
    return match;
}

/// Calls visit(item) for each of the items, whose edges lie all over memory and so are fetched ahead.
template <class Visit>
void visit_items(std::span<const std::uint32_t> items, const PairGraph& graph, const Visit& visit) {
    constexpr std::size_t ahead = 8;
    for (std::size_t i = 0; i < items.size(); ++i) {
        prefetch(&graph.edges[items[std::min(i + 2 * ahead, items.size() - 1)]]);
        prefetch(graph.edges[items[std::min(i + ahead, items.size() - 1)]].data());
        visit(items[i]);
    }
}

/// Algorithm 1, with the items visited in the order of `waiting`. Among equal costs the better annotator goes first.
inline std::vector<Match> match_greedily(PairGraph graph, Capacities left, std::span<const std::uint32_t> costs,
                                         std::vector<std::uint32_t> waiting, const Parallel& parallel) {
    graph.sort(parallel, [costs](const Edge& a, const Edge& b) {
        return std::tie(costs[a.other], b.weight, a.other) < std::tie(costs[b.other], a.weight, b.other);
    });
    std::vector<Match> matches;
    while (!waiting.empty()) {
        visit_items(std::exchange(waiting, {}), graph, [&](std::uint32_t item) {
            if (left.items[item] > 0 && skip_full(graph.edges[item], left)) {
                matches.push_back(take_first(item, graph.edges[item], left));
                waiting.push_back(item);
            }
        });
    }
    return matches;
}

/// By annotator, a factor that falls from 1 as more items depend on each of their places. An item that has a choice
/// then takes someone nearly as good, and leaves the scarce to items that have none.
inline std::vector<float> scarcity_discounts(const PairGraph& graph, const Capacities& left,
                                             const std::vector<double>& missing) {
    std::vector<float> needs(left.annotators.size());
    for (std::size_t item = 0; item < graph.edges.size(); ++item) {
        for (const Edge& edge : graph.edges[item]) {
            needs[edge.other] += static_cast<float>(missing[item]) / static_cast<float>(graph.edges[item].size());
        }
    }
    for (std::size_t annotator = 0; annotator < needs.size(); ++annotator) {
        const float per_place = needs[annotator] / static_cast<float>(std::max(left.annotators[annotator], 1U));
        // A fourth root, so that scarcity decides only between annotators of similar success.
        needs[annotator] = 1 / std::sqrt(std::sqrt(1 + per_place));
    }
    return needs;
}

/// The greedy method for the submodular sum of 1 - prod(1 - f). `missing` is each item's chance of having no right
/// vote. Items wait on levels of gain that are 0.2% apart, and as gains only fall, an item's level is corrected when
/// its turn comes.
inline std::vector<Match> match_for_coverage(PairGraph graph, Capacities left, std::vector<double> missing,
                                             const Parallel& parallel) {
    const std::vector<float> discounts = scarcity_discounts(graph, left, missing);
    graph.sort(parallel, [&discounts](const Edge& a, const Edge& b) {
        return std::pair(b.weight * discounts[b.other], a.other) < std::pair(a.weight * discounts[a.other], b.other);
    });
    // A level is a float without its lowest bits. Nine bits of the fraction are left, and 2^-9 is 0.2%.
    constexpr unsigned dropped_bits = 14;
    std::map<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> levels;
    const auto level = [&](std::uint32_t item) {
        const bool possible = left.items[item] > 0 && skip_full(graph.edges[item], left);
        const float gain = possible ? static_cast<float>(missing[item] * graph.edges[item].front().weight) : 0.0F;
        return gain > 0 ? std::bit_cast<std::uint32_t>(gain) >> dropped_bits : 0;
    };
    const auto enqueue = [&](std::uint32_t item) {
        if (const std::uint32_t reached = level(item); reached > 0) {
            levels[reached].push_back(item);
        }
    };
    for (std::uint32_t item = 0; item < graph.edges.size(); ++item) {
        enqueue(item);
    }
    std::vector<Match> matches;
    while (!levels.empty()) {
        const auto top = levels.extract(levels.begin());
        visit_items(top.mapped(), graph, [&](std::uint32_t item) {
            if (level(item) >= top.key()) {
                missing[item] *= 1 - static_cast<double>(graph.edges[item].front().weight);
                matches.push_back(take_first(item, graph.edges[item], left));
            }
            enqueue(item);
        });
    }
    return matches;
}

}  // namespace crowdsage::detail
