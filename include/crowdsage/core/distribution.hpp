#pragma once

// One item's probabilities over the classes.

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {

/// A class with its probability.
template <std::floating_point Scalar>
struct ClassProbability {
    ClassId label;       ///< The class.
    Scalar probability;  ///< From 0 to 1.

    friend bool operator==(const ClassProbability&, const ClassProbability&) = default;
};

/// The part of a distribution's remaining mass that lies in one group of a taxonomy.
template <std::floating_point Scalar>
struct GroupRest {
    /// The group that this part lies in.
    GroupId group;
    /// Shared evenly by the group's unlisted classes, except those in a smaller group that has a part of its own.
    Scalar probability;

    friend bool operator==(const GroupRest&, const GroupRest&) = default;
};

namespace detail {

/// Marks a constructor that takes its arguments on trust.
struct Unchecked {};

/// At least this share of a classifier's mass is spread over all classes, so that votes can win for one it scored 0.
inline constexpr double least_floor = 0.001;

inline constexpr auto by_label = [](const auto& a, const auto& b) { return a.label < b.label; };
inline constexpr auto likelier = [](const auto& a, const auto& b) {
    return a.probability != b.probability ? a.probability > b.probability : a.label < b.label;
};

/// The entry with this label in a range sorted by label, or nullptr.
template <class Range>
auto find_label(Range&& sorted, ClassId label) -> decltype(&*sorted.begin()) {
    const auto found =
        std::partition_point(sorted.begin(), sorted.end(), [label](const auto& entry) { return entry.label < label; });
    return found != sorted.end() && found->label == label ? &*found : nullptr;
}

/// Checks a caller's probabilities, sorts them by class and returns the remaining mass.
template <class Scalar>
Scalar check_and_sort(std::span<ClassProbability<Scalar>> listed, std::size_t classes) {
    // Room for probabilities that were rounded to a few digits, but not for scores of another kind.
    constexpr double largest_sum = 1.001;
    std::sort(listed.begin(), listed.end(), by_label);
    double sum = 0;
    for (std::size_t i = 0; i < listed.size(); ++i) {
        check_id("class", listed[i].label, classes);
        const bool valid = listed[i].probability >= 0 && listed[i].probability <= largest_sum;
        if (!valid) {
            fail("the probability of class ", listed[i].label, " is ", listed[i].probability,
                 "; it must be from 0 to 1");
        }
        if (i > 0 && listed[i].label == listed[i - 1].label) {
            fail("class ", listed[i].label, " is listed twice; each class may have one probability");
        }
        sum += listed[i].probability;
    }
    if (sum > largest_sum) {
        fail("the probabilities sum to ", sum, "; the sum must be at most 1");
    }
    if (listed.empty() || (sum <= 1 && listed.size() < classes)) {
        return static_cast<Scalar>(1 - sum);
    }
    if (sum == 0) {
        fail("all ", classes, " classes have probability 0; at least one must be above 0");
    }
    for (auto& entry : listed) {
        entry.probability = static_cast<Scalar>(entry.probability / sum);
    }
    return 0;
}

}  // namespace detail

template <std::floating_point Scalar>
class Distribution;

/// A borrowed distribution over classes: the listed classes, and a remaining mass spread evenly over the others.
/// The view is valid until its owner changes.
template <std::floating_point Scalar>
class DistributionView {
public:
    /// A listed class with its probability.
    using Entry = ClassProbability<Scalar>;

    /// A view of no classes.
    DistributionView() = default;
    /// @cond internal
    DistributionView(detail::Unchecked /*tag*/, std::size_t classes, std::span<const Entry> listed, Scalar rest,
                     std::span<const GroupRest<Scalar>> group_rests = {})
        : listed_(listed), group_rests_(group_rests), classes_(classes), rest_(rest) {}
    /// @endcond

    /// A temporary Distribution can be passed to a function, but a view of it cannot be kept.
    DistributionView(const Distribution<Scalar>&&) = delete;
    /// A view cannot be assigned from a temporary Distribution.
    DistributionView& operator=(const Distribution<Scalar>&&) = delete;

    /// The number of classes, listed or not.
    [[nodiscard]] std::size_t classes() const noexcept { return classes_; }
    /// The listed classes in rising order of id.
    [[nodiscard]] std::span<const Entry> listed() const noexcept { return listed_; }
    /// The mass of all unlisted classes together.
    [[nodiscard]] Scalar rest() const noexcept { return rest_; }
    /// The probability of one unlisted class.
    [[nodiscard]] Scalar rest_each() const noexcept {
        return listed_.size() < classes_ ? rest_ / static_cast<Scalar>(classes_ - listed_.size()) : Scalar(0);
    }

    /// What inference with a taxonomy found out about where the remaining mass lies. The calls of this class still
    /// spread it evenly; those in taxon_probability.hpp follow these parts.
    [[nodiscard]] std::span<const GroupRest<Scalar>> group_rests() const noexcept { return group_rests_; }

    /// The probability of any class, listed or not.
    [[nodiscard]] Scalar operator[](ClassId label) const {
        detail::check_id("class", label, classes_);
        const Entry* entry = detail::find_label(listed_, label);
        return entry != nullptr ? entry->probability : rest_each();
    }

    /// The likeliest class; among equals the lowest id; no_class when there are no classes.
    [[nodiscard]] Entry top() const noexcept { return best_without(no_class); }
    /// The second likeliest class, or no_class when there are fewer than two.
    [[nodiscard]] Entry runner_up() const noexcept { return best_without(top().label); }

    /// Up to `count` listed classes, likeliest first.
    [[nodiscard]] std::vector<Entry> leading(std::size_t count) const {
        std::vector<Entry> best(std::min(count, listed_.size()));
        std::partial_sort_copy(listed_.begin(), listed_.end(), best.begin(), best.end(), detail::likelier);
        return best;
    }

    /// One probability per class.
    [[nodiscard]] Eigen::VectorX<Scalar> to_dense() const {
        auto dense = Eigen::VectorX<Scalar>::Constant(static_cast<Eigen::Index>(classes_), rest_each()).eval();
        for (const Entry& entry : listed_) {
            dense[static_cast<Eigen::Index>(entry.label)] = entry.probability;
        }
        return dense;
    }

    /// Equal when the number of classes, the listed ones, the remaining mass and its parts are exactly the same.
    friend bool operator==(const DistributionView& a, const DistributionView& b) {
        return a.classes_ == b.classes_ && a.rest_ == b.rest_ && std::ranges::equal(a.listed_, b.listed_) &&
               std::ranges::equal(a.group_rests_, b.group_rests_);
    }

private:
    [[nodiscard]] Entry best_without(ClassId excluded) const noexcept {
        // Of equals the first wins, which has the lowest id. Only a position is chosen, so that this takes no branch.
        std::size_t leader = listed_.size();
        Scalar most = -1;  // Below any probability.
        for (std::size_t position = 0; position < listed_.size(); ++position) {
            const Scalar probability = listed_[position].label != excluded ? listed_[position].probability : most;
            leader = probability > most ? position : leader;
            most = std::max(most, probability);
        }
        const Entry best = leader < listed_.size() ? listed_[leader] : Entry{no_class, 0};
        // With parts of the rest, an even share says nothing of which unlisted class is likely.
        if (rest_each() < best.probability || (!group_rests_.empty() && best.label != no_class)) {
            return best;
        }
        auto next = listed_.begin();
        for (std::size_t id = 0; id < classes_; ++id) {
            const Entry unlisted{static_cast<ClassId>(id), rest_each()};
            if (next != listed_.end() && next->label == unlisted.label) {
                ++next;
            } else if (unlisted.label != excluded) {
                return detail::likelier(unlisted, best) ? unlisted : best;
            }
        }
        return best;
    }

    std::span<const Entry> listed_;
    std::span<const GroupRest<Scalar>> group_rests_;
    std::size_t classes_ = 0;
    Scalar rest_ = 0;
};

/// A distribution that owns its entries. Pass it wherever a DistributionView is asked for.
template <std::floating_point Scalar>
class Distribution : public DistributionView<Scalar> {
    using View = DistributionView<Scalar>;

public:
    /// A listed class with its probability.
    using Entry = ClassProbability<Scalar>;

    /// A distribution over no classes.
    Distribution() = default;

    /// Entries may come in any order. What they leave of 1 is the remaining mass, so none means uniform.
    /// If they cover all classes they are scaled to sum to 1. A sum above 1, beyond rounding, is refused.
    explicit Distribution(std::size_t classes, std::vector<Entry> listed = {}) : entries_(std::move(listed)) {
        detail::check_count("classes", classes);
        const Scalar rest = detail::check_and_sort(std::span(entries_), classes);
        View::operator=(View(detail::Unchecked{}, classes, entries_, rest));
    }

    /// Copies what a view shows.
    explicit Distribution(const View& view)
        : Distribution(detail::Unchecked{}, view.classes(), {view.listed().begin(), view.listed().end()}, view.rest(),
                       {view.group_rests().begin(), view.group_rests().end()}) {}

    /// @cond internal
    Distribution(detail::Unchecked tag, std::size_t classes, std::vector<Entry> listed, Scalar rest,
                 std::vector<GroupRest<Scalar>> group_rests = {})
        : entries_(std::move(listed)), parts_(std::move(group_rests)) {
        View::operator=(View(tag, classes, entries_, rest, parts_));
    }
    /// @endcond

    /// The copy has entries of its own.
    Distribution(const Distribution& other) : Distribution(static_cast<const View&>(other)) {}
    /// Leaves `other` with no classes.
    Distribution(Distribution&& other) noexcept { swap(other); }
    /// Copies the entries. Earlier views of this distribution are no longer valid.
    Distribution& operator=(const Distribution& other) {
        Distribution(other).swap(*this);
        return *this;
    }
    /// Exchanges the two distributions.
    Distribution& operator=(Distribution&& other) noexcept {
        swap(other);
        return *this;
    }

private:
    void swap(Distribution& other) noexcept {
        std::swap(static_cast<View&>(*this), static_cast<View&>(other));
        entries_.swap(other.entries_);
        parts_.swap(other.parts_);
    }

    std::vector<Entry> entries_;
    std::vector<GroupRest<Scalar>> parts_;
};

}  // namespace crowdsage
