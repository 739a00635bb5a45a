#pragma once

// The methods that take pairs one at a time: `greedy`, `coverage` and `random`.

#include <algorithm>
#include <bit>
#include <cmath>
#include <crowdsage/assignment/detail/graph.hpp>
#include <crowdsage/assignment/detail/skill_index.hpp>
#include <crowdsage/assignment/problem.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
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

/// The paper's Algorithm 1, with the items in the order of `waiting`. Among equal costs the better annotator is first.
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

/// In rounds, each item takes a random annotator among those who have room and have neither seen nor been given it.
template <class Scalar>
std::vector<Match> match_at_random(std::span<const OpenItem<Scalar>* const> items, const SkillIndex& skill_index,
                                   Capacities left, Random random) {
    constexpr std::size_t none = max_count;
    std::vector<Match> matches;
    std::vector<std::size_t> latest(items.size(), none);      // By item, its latest match.
    std::vector<std::size_t> earlier;                         // By match, the one before it of the same item.
    std::vector<std::size_t> barred(skill_index.ids.size());  // By annotator, the last turn that they were barred from.
    std::vector<std::uint32_t> pool(skill_index.ids.size());
    std::vector<std::uint32_t> waiting(items.size());
    std::iota(pool.begin(), pool.end(), 0U);
    std::iota(waiting.begin(), waiting.end(), 0U);
    shuffle(waiting, random);
    std::size_t turn = 0;
    // Returns whether the item may take another turn.
    const auto take_turn = [&](std::uint32_t item) {
        skill_index.mark(items[item]->seen, barred, ++turn);
        std::size_t marked = items[item]->seen.size();
        for (std::size_t match = latest[item]; match != none; match = earlier[match], ++marked) {
            barred[matches[match].annotator] = turn;
        }
        // An item with many to mark takes several annotators a turn, which keeps its total time linear.
        constexpr std::size_t marked_per_draw = 16;  // So items with the usual few voters take one a turn.
        std::size_t wanted = std::min<std::size_t>(1 + marked / marked_per_draw, left.items[item]);
        // The annotators who have been drawn move behind the part of the pool that is drawn from.
        for (std::size_t size = pool.size(); size > 0 && wanted > 0; --size) {
            std::swap(pool[uniform_index(random, size)], pool[size - 1]);
            const std::uint32_t annotator = pool[size - 1];
            if (barred[annotator] == turn) {
                continue;
            }
            earlier.push_back(std::exchange(latest[item], matches.size()));
            matches.push_back({item, annotator});
            --wanted;
            --left.items[item];
            if (--left.annotators[annotator] == 0) {
                pool[size - 1] = pool.back();
                pool.pop_back();
            }
        }
        return wanted == 0 && left.items[item] > 0;
    };
    while (!waiting.empty()) {
        for (const std::uint32_t item : std::exchange(waiting, {})) {
            if (take_turn(item)) {
                waiting.push_back(item);
            }
        }
    }
    return matches;
}

}  // namespace crowdsage::detail
