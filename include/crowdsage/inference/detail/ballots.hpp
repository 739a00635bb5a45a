#pragma once

#include <algorithm>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/layout.hpp>
#include <cstddef>
#include <cstdint>
#include <span>

// Votes out of item order. They are sorted by label and then, keeping that order, by annotator.

namespace crowdsage::detail {

/// A vote with all that it takes to find its item's candidates.
struct Ballot {
    AnnotatorId annotator;
    ClassId label;
    float weight;
    std::uint32_t vote;        // Its position in the VoteTable.
    std::uint32_t first_slot;  // Its item's.
    std::uint32_t slots;       // Its item's number of candidates.
    std::uint32_t block;       // Where its block starts: see Post.

    /// Of the vote for a class at this position, which is on this item.
    [[nodiscard]] static Ballot of(const Layout& layout, std::size_t item, std::uint32_t position) noexcept {
        const Vote& cast = layout.votes().values[position];
        const auto slots = static_cast<std::uint32_t>(layout.candidates[item].size());
        return {cast.annotator, cast.label, cast.weight, position, layout.candidates.offsets[item], slots, 0};
    }
};

/// The votes for classes by label, each label's in item order.
[[nodiscard]] inline Groups<Ballot> ballots_by_label(const Layout& layout, const Parallel& parallel) {
    return group_by<Ballot>(
        layout.sizes.classes, layout.sizes.items, parallel, [&](std::size_t item, const auto& emit) {
            for (auto position = layout.votes().offsets[item]; position < layout.votes().offsets[item + 1];
                 ++position) {
                emit(index(layout.votes().values[position].label), Ballot::of(layout, item, position));
            }
        });
}

/// A stable sort.
[[nodiscard]] inline Groups<Ballot> ballots_by_annotator(Buffer<Ballot> ballots, std::size_t annotators,
                                                         const Parallel& parallel) {
    return group_by<Ballot>(annotators, ballots.size(), parallel, [&](std::size_t position, const auto& emit) {
        emit(index(ballots[position].annotator), ballots[position]);
    });
}

/// Calls visit(run) for each annotator's ballots.
template <class Visit>
void for_annotator_runs(std::span<const Ballot> sorted, const Visit& visit) {
    for (std::size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
        while (end < sorted.size() && sorted[end].annotator == sorted[begin].annotator) {
            ++end;
        }
        visit(sorted.subspan(begin, end - begin));
    }
}

/// A sweep calls this at each entry of an array, and load(later) should prefetch the jump of an entry that comes soon.
/// They are asked for in bursts, so that the waits for their pages overlap.
template <class Entry, class Load>
void look_ahead(const Entry& entry, const Buffer<Entry>& all, const Load& load) noexcept {
    constexpr std::size_t burst = 8;
    if (const auto position = static_cast<std::size_t>(&entry - all.data()); position % burst == 0) {
        for (std::size_t later = position + burst; later < std::min(position + 2 * burst, all.size()); ++later) {
            load(all[later]);
        }
    }
}

/// Asks for a short run of values: all of it, if the item that it belongs to has as few candidates as usual.
template <class Value>
void prefetch_run(const Value* first, std::size_t count) noexcept {
    prefetch(first);
    prefetch(first + count / 2);
    prefetch(first + count - (count > 0 ? 1 : 0));
}

}  // namespace crowdsage::detail
