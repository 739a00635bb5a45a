#pragma once

// Adding up weights: by class, and by right and wrong.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

namespace crowdsage::detail {

/// max(value, 0) without a branch, which rounding around 0 would make unpredictable.
template <std::floating_point Real>
[[nodiscard]] Real positive(Real value) noexcept {
    return (value + std::abs(value)) / 2;
}

template <class Real>
using Given = const std::type_identity_t<Real>&;

/// `part` out of `whole`, pulled towards the level above it as if that were `strength` more observations.
template <class Real = double, class Strength>
[[nodiscard]] Real pool(Given<Real> part, Given<Real> whole, Given<Real> above, const Strength& strength) noexcept {
    return (part + strength * above) / (whole + strength);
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

/// Adds up the neighbouring entries of each class, from the position `first` on.
inline void add_neighbours(std::vector<ClassTally>& tallies, std::size_t first = 0) {
    std::size_t kept = first;
    for (const ClassTally& tally : std::span(tallies).subspan(first)) {
        if (kept > first && tallies[kept - 1].label == tally.label) {
            tallies[kept - 1].weight += tally.weight;
        } else {
            tallies[kept++] = tally;
        }
    }
    tallies.resize(kept);
}

/// Sorts by class and adds up the entries of each, in an order that does not depend on how they came.
inline void merge_tallies(std::vector<ClassTally>& tallies) {
    std::sort(tallies.begin(), tallies.end(), [](const ClassTally& a, const ClassTally& b) {
        return std::tie(a.label, a.weight) < std::tie(b.label, b.weight);
    });
    add_neighbours(tallies);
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

/// Drops all but the `count` heaviest of tallies that are sorted by class, and leaves them so. A tally that ties with a
/// dropped one goes too, so that the names of the classes decide nothing. If all tie, the first `least` stay.
inline void keep_heaviest(std::vector<ClassTally>& tallies, std::size_t count, std::size_t least = 0) {
    if (tallies.size() > count) {
        std::partial_sort(tallies.begin(), tallies.begin() + static_cast<std::ptrdiff_t>(count) + 1, tallies.end(),
                          heavier);
        const auto dropped = std::ranges::find(tallies, tallies[count].weight, &ClassTally::weight);
        tallies.resize(dropped != tallies.begin() ? static_cast<std::size_t>(dropped - tallies.begin()) : least);
        merge_tallies(tallies);
    }
}

}  // namespace crowdsage::detail
