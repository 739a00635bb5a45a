#pragma once

// The graph of qualified pairs that the methods work on. Items and annotators are numbered by position in the batch.

#include <algorithm>
#include <crowdsage/core/parallel.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// A thread's share of light work on items: enough to be worth handing out.
inline constexpr std::size_t batch_grain = 4096;

/// A qualified pair, seen from one of its ends.
struct Edge {
    std::uint32_t other;
    float weight;  // f(success)
};

struct Match {
    std::uint32_t item;
    std::uint32_t annotator;
};

/// How many partners each item and each annotator may still get.
struct Capacities {
    std::vector<std::uint32_t> items;
    std::vector<std::uint32_t> annotators;
};

/// The qualified annotators of each item. The edges stay in the blocks that the search wrote them to.
struct PairGraph {
    std::vector<std::span<Edge>> edges;
    std::vector<std::vector<Edge>> blocks;
    bool exhaustive = true;

    template <class Before>
    void sort(const Parallel& parallel, const Before& before) {
        parallel.for_ranges(edges.size(), batch_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            for (std::size_t item = begin; item < end; ++item) {
                std::sort(edges[item].begin(), edges[item].end(), before);
            }
        });
    }
};

}  // namespace crowdsage::detail
