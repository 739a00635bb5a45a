#pragma once

#include <algorithm>
#include <crowdsage/assignment/detail/graph.hpp>
#include <cstdint>
#include <queue>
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

/// Algorithm 1, with the items visited in the order of `waiting`. Among equal costs the better annotator goes first.
inline std::vector<Match> match_greedily(PairGraph graph, Capacities left, std::span<const std::uint32_t> costs,
                                         std::vector<std::uint32_t> waiting) {
    for (const auto edges : graph.edges) {
        std::sort(edges.begin(), edges.end(), [costs](const Edge& a, const Edge& b) {
            return std::tie(costs[a.other], b.weight, a.other) < std::tie(costs[b.other], a.weight, b.other);
        });
    }
    std::vector<Match> matches;
    while (!waiting.empty()) {
        auto kept = waiting.begin();
        for (const std::uint32_t item : waiting) {
            if (left.items[item] > 0 && skip_full(graph.edges[item], left)) {
                matches.push_back(take_first(item, graph.edges[item], left));
                *kept++ = item;
            }
        }
        waiting.erase(kept, waiting.end());
    }
    return matches;
}

/// The greedy method for the submodular sum of 1 - prod(1 - f). `missing` is each item's chance of having no right
/// vote. Gains only fall, so an item's place in the queue is corrected when it comes to the top.
inline std::vector<Match> match_for_coverage(PairGraph graph, Capacities left, std::vector<double> missing) {
    std::priority_queue<std::pair<float, std::uint32_t>> queue;
    const auto gain = [&](std::uint32_t item) {
        const bool possible = left.items[item] > 0 && skip_full(graph.edges[item], left);
        return possible ? static_cast<float>(missing[item] * graph.edges[item].front().weight) : 0.0F;
    };
    const auto enqueue = [&](std::uint32_t item) {
        if (const float added = gain(item); added > 0) {
            queue.emplace(added, item);
        }
    };
    for (std::uint32_t item = 0; item < graph.edges.size(); ++item) {
        std::sort(graph.edges[item].begin(), graph.edges[item].end(), [](const Edge& a, const Edge& b) {
            return std::tie(b.weight, a.other) < std::tie(a.weight, b.other);
        });
        enqueue(item);
    }
    std::vector<Match> matches;
    while (!queue.empty()) {
        const auto [promised, item] = queue.top();
        queue.pop();
        if (gain(item) >= promised) {
            missing[item] *= 1 - static_cast<double>(graph.edges[item].front().weight);
            matches.push_back(take_first(item, graph.edges[item], left));
        }
        enqueue(item);
    }
    return matches;
}

}  // namespace crowdsage::detail
