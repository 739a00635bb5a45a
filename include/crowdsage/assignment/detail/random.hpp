#pragma once

// The `random` method.

#include <algorithm>
#include <crowdsage/assignment/detail/graph.hpp>
#include <crowdsage/assignment/detail/roster.hpp>
#include <crowdsage/assignment/problem.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// In rounds, each item takes a random annotator among those who have room and have not seen it.
template <class Scalar>
class RandomMatcher {
public:
    RandomMatcher(std::span<const OpenItem<Scalar>* const> items, const Roster& roster, std::uint64_t seed)
        : items_(items),
          roster_(roster),
          random_(seed),
          pool_(roster.ids.size()),
          barred_(roster.ids.size()),
          latest_(items.size(), none) {
        std::iota(pool_.begin(), pool_.end(), 0U);
    }

    std::vector<Match> run(Capacities left) {
        std::vector<std::uint32_t> waiting(items_.size());
        std::iota(waiting.begin(), waiting.end(), 0U);
        shuffle(waiting, random_);
        std::vector<Match> matches;
        while (!waiting.empty()) {
            auto kept = waiting.begin();
            for (const std::uint32_t item : waiting) {
                if (take_turn(item, left, matches)) {
                    *kept++ = item;
                }
            }
            waiting.erase(kept, waiting.end());
        }
        return matches;
    }

private:
    static constexpr std::size_t none = max_count;
    static constexpr std::size_t barred_per_draw = 16;  // So items with the usual few voters take one a turn.

    /// Returns whether the item may take another turn. Marking those who are barred takes time in proportion to their
    /// number, so an item with many takes several annotators a turn, which keeps its total time linear.
    bool take_turn(std::uint32_t item, Capacities& left, std::vector<Match>& matches) {
        std::size_t wanted = std::min<std::size_t>(1 + bar(item, matches) / barred_per_draw, left.items[item]);
        // Those who have been drawn move behind the part of the pool that is drawn from.
        for (std::size_t size = pool_.size(); size > 0 && wanted > 0; --size) {
            std::swap(pool_[uniform_index(random_, size)], pool_[size - 1]);
            const std::uint32_t annotator = pool_[size - 1];
            if (barred_[annotator] == stamp_) {
                continue;
            }
            earlier_.push_back(std::exchange(latest_[item], matches.size()));
            matches.push_back({item, annotator});
            --wanted;
            --left.items[item];
            if (--left.annotators[annotator] == 0) {
                pool_[size - 1] = pool_.back();
                pool_.pop_back();
            }
        }
        return wanted == 0 && left.items[item] > 0;
    }

    /// Marks those who have seen the item or been given it, and returns their number.
    std::size_t bar(std::uint32_t item, const std::vector<Match>& matches) {
        ++stamp_;
        std::size_t count = items_[item]->seen.size();
        for (const AnnotatorId annotator : items_[item]->seen) {
            if (const std::uint32_t position = roster_.positions[index(annotator)]; position != Roster::absent) {
                barred_[position] = stamp_;
            }
        }
        for (std::size_t match = latest_[item]; match != none; match = earlier_[match], ++count) {
            barred_[matches[match].annotator] = stamp_;
        }
        return count;
    }

    std::span<const OpenItem<Scalar>* const> items_;
    const Roster& roster_;
    Random random_;
    std::vector<std::uint32_t> pool_;
    std::vector<std::size_t> barred_;
    std::size_t stamp_ = 0;
    std::vector<std::size_t> latest_;   // Each item's matches are a chain from its latest one,
    std::vector<std::size_t> earlier_;  // through the one before each.
};

}  // namespace crowdsage::detail
