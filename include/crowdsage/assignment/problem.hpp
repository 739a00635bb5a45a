#pragma once

// What assign() takes and returns.

#include <concepts>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/parallel.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace crowdsage {

/// How items are matched with annotators.
enum class AssignmentMethod : std::uint8_t {
    /// The paper's Algorithm 1: in rounds, each item takes the qualified annotator who has mastered the fewest
    /// classes, which keeps experts for the items that nobody else can do.
    greedy,
    /// Seeks the most items with a right vote, by making first the pairs that add most to their expected number.
    /// Annotators that many items depend on are spared where another is nearly as good.
    coverage,
    /// Reaches at least 99% of the largest possible sum of f(success), the paper's linear objective.
    optimal,
    /// The baseline, which keeps the limits and ignores skills, min_success included.
    random
};

/// Options of assign().
struct AssignmentOptions {
    /// How items are matched with annotators. The default is the paper's.
    AssignmentMethod method = AssignmentMethod::greedy;
    /// The most items that one annotator gets, the paper's n.
    std::size_t per_annotator = 20;
    /// The most annotators that one item gets, the paper's m.
    std::size_t per_item = 3;
    /// The least chance of success of a pair, the paper's t. Lowering it assigns more items and gets worse votes.
    double min_success = 0.9;
    /// The paper's f: the chance, from 0 to 1, of getting a right vote from someone with this chance of success, given
    /// that the unsure tend to skip. Empty means the chance of success itself. With threads it is called concurrently.
    std::function<double(double success)> utility{};
    /// The time at which skills are read.
    double now = 0;
    /// The most qualified pairs that are weighed, at 8 bytes each (18 for `optimal`). Each item gets an equal share,
    /// and at least four for each of its places. Raising it gives better assignments in large batches, more slowly.
    std::size_t max_pairs = 16'000'000;
    /// Decides the `random` method's draws, and where the search starts for an item with more than its share of pairs.
    std::uint64_t seed = 0;
    /// Threads for the search for pairs. The result is the same for any number.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
};

/// An item that wants votes. Its distribution and its list are borrowed for the duration of the call.
template <std::floating_point Scalar>
struct OpenItem {
    /// The id that the item's assignments will bear.
    ItemId item{};
    /// The item's current probabilities, over as many classes as the skills have.
    DistributionView<Scalar> probabilities{};
    /// Who must not get the item, having voted on it, skipped it or been given it already. In any order.
    std::span<const AnnotatorId> seen{};
    /// The most annotators that the item may get, if that is less than per_item.
    std::size_t limit = max_count;
    /// The chance that the item's votes, cast or pending, include a right one. Only `coverage` acts on this.
    double covered = 0;
};

/// An annotator who can be given items.
struct AvailableAnnotator {
    AnnotatorId annotator{};        ///< The annotator's id in the skills.
    std::size_t limit = max_count;  ///< The most items that they may get, if that is less than per_annotator.
};

/// One item given to one annotator.
template <std::floating_point Scalar>
struct Assignment {
    ItemId item{};            ///< The item to vote on.
    AnnotatorId annotator{};  ///< Who is to vote.
    Scalar success = 0;       ///< The chance that their vote will be right.

    friend bool operator==(const Assignment&, const Assignment&) = default;
};

/// What assign() returns.
template <std::floating_point Scalar>
struct AssignmentResult {
    /// The pairs, in rising order of item and then annotator.
    std::vector<Assignment<Scalar>> assignments{};
    /// The paper's linear objective: the sum of f(success).
    double objective = 0;
    /// The expected number of items that gain their first right vote.
    double coverage = 0;
    /// Whether all qualified pairs were weighed. If max_pairs cut some, the method's promise holds among the rest.
    bool exhaustive = true;
};

namespace detail {

inline void check_options(const AssignmentOptions& options) {
    check_range("method", static_cast<int>(options.method), 0, static_cast<int>(AssignmentMethod::random));
    check_probability("min_success", options.min_success);
    check_range("max_pairs", options.max_pairs, 1, max_count);
}

[[nodiscard]] inline double utility(const AssignmentOptions& options, double success) {
    if (!options.utility) {
        return success;
    }
    const double value = options.utility(success);
    check_probability("the utility function's result", value);
    return value;
}

}  // namespace detail
}  // namespace crowdsage
