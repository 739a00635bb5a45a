#pragma once

#include <algorithm>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <span>

// An item's candidates are the classes that get a probability of their own, in rising order of id. A candidate's
// position in that list is its "slot". All other classes together are the "lump", which has the slot after the last.

namespace crowdsage::detail {

/// The slot of a class: its own if it is a candidate, and else the lump's.
[[nodiscard]] inline std::size_t slot_of(std::span<const ClassId> labels, ClassId label) noexcept {
    constexpr std::size_t short_list = 32;  // Up to here counting beats searching, as it has no branch to mispredict.
    std::size_t slot = 0;
    if (labels.size() <= short_list) {
        for (const ClassId other : labels) {
            slot += other < label ? 1 : 0;
        }
    } else {
        slot = static_cast<std::size_t>(std::lower_bound(labels.begin(), labels.end(), label) - labels.begin());
    }
    return slot < labels.size() && labels[slot] == label ? slot : labels.size();
}

/// Calls visit(slot, probability) for each candidate, in order. A class that the row does not list gets `unlisted`.
template <class Scalar, class Visit>
void for_candidates(const DistributionView<Scalar>& row, std::span<const ClassId> labels, Scalar unlisted,
                    const Visit& visit) {
    auto next = row.listed().begin();
    const auto end = row.listed().end();
    for (std::size_t slot = 0; slot < labels.size(); ++slot) {
        while (next != end && next->label < labels[slot]) {  // Rare, since the listed classes are mostly candidates.
            ++next;
        }
        const bool listed = next != end && next->label == labels[slot];
        visit(slot, listed ? next->probability : unlisted);
        next += listed ? 1 : 0;
    }
}

}  // namespace crowdsage::detail
