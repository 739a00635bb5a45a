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

/// Reads a classifier's row for an item's candidates, in rising order of label.
template <class Scalar>
class ListedScores {
public:
    explicit ListedScores(const DistributionView<Scalar>& prior)
        : next_(prior.listed().data()), end_(next_ + prior.listed().size()) {}

    /// Whether the class is listed. If so, last() is its probability.
    [[nodiscard]] bool take(ClassId label) noexcept {
        while (next_ != end_ && next_->label < label) {  // Rare, since the listed classes are mostly candidates.
            ++next_;
        }
        const bool listed = next_ != end_ && next_->label == label;
        next_ += listed ? 1 : 0;
        return listed;
    }
    [[nodiscard]] Scalar last() const noexcept { return (next_ - 1)->probability; }

private:
    const ClassProbability<Scalar>* next_;
    const ClassProbability<Scalar>* end_;
};

/// Calls visit(slot, probability) for each candidate, in order.
template <class Scalar, class Visit>
void for_candidates(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, const Visit& visit) {
    ListedScores<Scalar> scores(prior);
    const Scalar unlisted = prior.rest_each();
    for (std::size_t slot = 0; slot < labels.size(); ++slot) {
        visit(slot, scores.take(labels[slot]) ? scores.last() : unlisted);
    }
}

}  // namespace crowdsage::detail
