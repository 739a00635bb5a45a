#pragma once

#include <crowdsage/assignment/detail/graph.hpp>
#include <crowdsage/assignment/detail/roster.hpp>
#include <crowdsage/assignment/problem.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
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
                const auto place = left.items[item] > 0 ? draw(item, matches) : std::nullopt;
                if (!place) {
                    continue;
                }
                earlier_.push_back(latest_[item]);
                latest_[item] = matches.size();
                matches.push_back({item, pool_[*place]});
                --left.items[item];
                if (--left.annotators[pool_[*place]] == 0) {
                    pool_[*place] = pool_.back();
                    pool_.pop_back();
                }
                *kept++ = item;
            }
            waiting.erase(kept, waiting.end());
        }
        return matches;
    }

private:
    static constexpr std::size_t none = max_count;

    /// A place in the pool, if anyone there may have the item.
    std::optional<std::size_t> draw(std::uint32_t item, const std::vector<Match>& matches) {
        ++stamp_;
        for (const AnnotatorId annotator : items_[item]->seen) {
            if (const std::uint32_t position = roster_.positions[index(annotator)]; position != Roster::absent) {
                barred_[position] = stamp_;
            }
        }
        for (std::size_t match = latest_[item]; match != none; match = earlier_[match]) {
            barred_[matches[match].annotator] = stamp_;
        }
        // Those who are barred move behind the part of the pool that is drawn from.
        for (std::size_t size = pool_.size(); size > 0; --size) {
            const std::size_t place = uniform_index(random_, size);
            if (barred_[pool_[place]] != stamp_) {
                return place;
            }
            std::swap(pool_[place], pool_[size - 1]);
        }
        return std::nullopt;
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
