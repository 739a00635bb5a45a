#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

// Adding up weights: by class, and by right and wrong.

namespace crowdsage::detail {

/// max(value, 0) without a branch, which rounding around 0 would make unpredictable.
template <std::floating_point Real>
[[nodiscard]] Real positive(Real value) noexcept {
    return (value + std::abs(value)) / 2;
}

// The model's formulas also take Eigen's arrays and Lanes in place of numbers. These are what they need of either.

template <class Real, class Bound>
[[nodiscard]] Real at_most(const Real& value, const Bound& most) noexcept {
    if constexpr (std::floating_point<Real>) {
        return value < most ? value : most;
    } else {
        return value.min(most);
    }
}
template <class Real, class Bound>
[[nodiscard]] Real at_least(const Real& value, const Bound& least) noexcept {
    if constexpr (std::floating_point<Real>) {
        return value > least ? value : least;
    } else {
        return value.max(least);
    }
}
/// 1 or 0.
template <std::floating_point Real>
[[nodiscard]] Real above_zero(Real value) noexcept {
    return value > 0 ? 1 : 0;
}

/// The weight of right answers and of wrong ones.
template <class Real = double>
struct Outcomes {
    Real right{};
    Real wrong{};

    /// One answer.
    [[nodiscard]] static Outcomes of(bool is_right, Real weight) noexcept {
        const Real part = weight * static_cast<Real>(is_right);  // A product has no branch to miss.
        return {part, weight - part};
    }
    [[nodiscard]] Real total() const noexcept { return right + wrong; }
    void operator+=(const Outcomes& more) noexcept {
        right += more.right;
        wrong += more.wrong;
    }
    [[nodiscard]] Outcomes without(const Outcomes& part) const noexcept {
        return {positive(right - part.right), positive(wrong - part.wrong)};
    }
};

template <class To, class From>
[[nodiscard]] Outcomes<To> convert(const Outcomes<From>& outcomes) noexcept {
    return {static_cast<To>(outcomes.right), static_cast<To>(outcomes.wrong)};
}

/// A class and the weight that it has gathered.
template <class Real>
struct ClassWeight {
    ClassId label;
    Real weight;
};
using ClassTally = ClassWeight<double>;

/// Orders tallies by falling weight, and equals by rising id.
inline constexpr auto heavier = [](const ClassTally& a, const ClassTally& b) {
    return a.weight != b.weight ? a.weight > b.weight : a.label < b.label;
};

/// The sum of the weights of votes, or of anything else that has one.
template <class Votes>
[[nodiscard]] double total_weight(const Votes& votes) noexcept {
    double sum = 0;
    for (const auto& vote : votes) {
        sum += vote.weight;
    }
    return sum;
}

/// Sorts by class and adds up the entries of each, in an order that does not depend on how they came.
inline void merge_tallies(std::vector<ClassTally>& tallies) {
    std::sort(tallies.begin(), tallies.end(), [](const ClassTally& a, const ClassTally& b) {
        return std::tie(a.label, a.weight) < std::tie(b.label, b.weight);
    });
    std::size_t kept = 0;
    for (const ClassTally& tally : tallies) {
        if (kept > 0 && tallies[kept - 1].label == tally.label) {
            tallies[kept - 1].weight += tally.weight;
        } else {
            tallies[kept++] = tally;
        }
    }
    tallies.resize(kept);
}

/// Replaces `tallies` by the weight of the votes for each class that has any, sorted by class.
inline void tally_votes(std::span<const Vote> votes, std::vector<ClassTally>& tallies) {
    tallies.clear();
    for (const Vote& vote : votes) {
        tallies.push_back({vote.label, vote.weight});
    }
    if (tallies.size() > 1) {
        merge_tallies(tallies);
    }
}

/// Drops all but the `count` heaviest of tallies that are sorted by class, and leaves them so.
inline void keep_heaviest(std::vector<ClassTally>& tallies, std::size_t count) {
    if (tallies.size() > count) {
        std::nth_element(tallies.begin(), tallies.begin() + static_cast<std::ptrdiff_t>(count), tallies.end(), heavier);
        tallies.resize(count);
        merge_tallies(tallies);
    }
}

/// The run of entries with this label in a range sorted by label.
template <class Entry>
[[nodiscard]] std::span<const Entry> with_label(std::span<const Entry> sorted, ClassId label) {
    const auto first =
        std::partition_point(sorted.begin(), sorted.end(), [label](const Entry& entry) { return entry.label < label; });
    return {first,
            std::partition_point(first, sorted.end(), [label](const Entry& entry) { return entry.label == label; })};
}

/// Calls visit(position, weight) with the weight that each of the labels has in a list sorted by label, or 0. The
/// searches halve their ranges in step, so that they wait for memory together.
template <class Real, class Visit>
void for_weights(std::span<const ClassWeight<Real>> sorted, std::span<const ClassId> labels, const Visit& visit) {
    constexpr std::size_t together = 8;
    for (std::size_t first = 0; first < labels.size(); first += together) {
        const auto sought = labels.subspan(first, std::min(together, labels.size() - first));
        std::array<std::size_t, together> places{};
        for (std::size_t left = sorted.size(); left > 1; left -= left / 2) {
            for (std::size_t each = 0; each < sought.size(); ++each) {
                places[each] += sorted[places[each] + left / 2].label <= sought[each] ? left / 2 : 0;
            }
        }
        for (std::size_t each = 0; each < sought.size(); ++each) {
            const bool found = !sorted.empty() && sorted[places[each]].label == sought[each];
            visit(first + each, found ? sorted[places[each]].weight : Real(0));
        }
    }
}

/// Calls visit(run) for each run of entries with the same label.
template <class Entry, class Visit>
void for_label_runs(std::span<Entry> sorted, const Visit& visit) {
    for (std::size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
        while (end < sorted.size() && sorted[end].label == sorted[begin].label) {
            ++end;
        }
        visit(sorted.subspan(begin, end - begin));
    }
}

}  // namespace crowdsage::detail
