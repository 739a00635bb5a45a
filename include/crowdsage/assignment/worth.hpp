#pragma once

// What more work on an item is worth, and spending a budget of votes by that.

#include <algorithm>
#include <crowdsage/assignment/assign.hpp>
#include <cstddef>
#include <map>
#include <span>
#include <tuple>
#include <vector>

namespace crowdsage {

/// The wrong labels that more work on an item is expected to mend.
struct LabelWorth {
    /// An expert mends the label whenever it is wrong.
    double for_expert = 0;
    /// A rough guide: one more vote mends the label less often, the more voters have left it in doubt.
    double for_vote = 0;
};

/// The worth of more work on an item with these probabilities and so many voters.
template <class Scalar>
[[nodiscard]] LabelWorth label_worth(const DistributionView<Scalar>& probabilities, std::size_t voters) {
    const double doubt = std::max(1.0 - probabilities.top().probability, 0.0);
    return {doubt, doubt / static_cast<double>(voters + 2)};
}

namespace detail {

/// Lists an item once for each vote that it may get, the most valuable vote first. Each halves the next one's worth.
template <class Scalar>
[[nodiscard]] std::vector<ItemId> places_by_worth(const DistributionTable<Scalar>& probabilities,
                                                  std::span<const ItemId> items, const VoteTable& votes,
                                                  std::size_t per_item) {
    constexpr std::size_t most = 30;  // A later vote is worth nothing.
    std::vector<std::pair<float, ItemId>> places;
    for (const ItemId item : items) {
        std::vector<AnnotatorId> voters;
        append_voters(votes, item, voters);
        double worth = label_worth(probabilities[item], voters.size()).for_vote;
        for (std::size_t vote = 0; vote < std::min(per_item, most); ++vote, worth /= 2) {
            places.emplace_back(static_cast<float>(-worth), item);
        }
    }
    std::ranges::sort(places);
    std::vector<ItemId> order(places.size());
    std::ranges::transform(places, order.begin(), &std::pair<float, ItemId>::second);
    return order;
}

}  // namespace detail

/// Assigns at most `budget` votes, which go to the items where they are worth most. The options' method only decides
/// who gets those items. A vote that nobody can take passes to the next item. `coverage` is not filled in.
template <class Scalar>
[[nodiscard]] AssignmentResult<Scalar> assign_budget(const DistributionTable<Scalar>& probabilities,
                                                     std::span<const ItemId> open_items, const VoteTable& votes,
                                                     const Skills<Scalar>& skills, std::size_t budget,
                                                     const AssignmentOptions& options = {}) {
    detail::check_options(options);
    const std::vector<ItemId> places = detail::places_by_worth(probabilities, open_items, votes, options.per_item);
    const std::size_t per_annotator = std::min(options.per_annotator, open_items.size());
    std::vector<AvailableAnnotator> annotators;
    annotators.reserve(skills.annotators());
    for (std::uint32_t id = 0; id < skills.annotators(); ++id) {
        annotators.push_back({AnnotatorId{id}, per_annotator});
    }
    budget = std::min(budget, annotators.size() * per_annotator);
    AssignmentResult<Scalar> result;
    std::map<ItemId, std::vector<AnnotatorId>> seen;
    // While votes are left over, each round tries more places at once, so that the loop ends soon.
    for (std::size_t next = 0, round = 0; next < places.size() && result.assignments.size() < budget; ++round) {
        const std::size_t left = budget - result.assignments.size();
        const auto batch = std::span(places).subspan(next, std::min(left << (round / 2), places.size() - next));
        next += batch.size();
        std::map<ItemId, std::size_t> wanted;
        std::ranges::for_each(batch, [&](ItemId item) { ++wanted[item]; });
        std::vector<OpenItem<Scalar>> items;
        items.reserve(wanted.size());
        for (const auto& [item, count] : wanted) {
            if (!seen.contains(item)) {
                detail::append_voters(votes, item, seen[item]);
            }
            items.push_back({item, probabilities[item], seen[item], count});
        }
        AssignmentResult<Scalar> part = assign(items, annotators, skills, options);
        result.exhaustive = result.exhaustive && part.exhaustive;
        for (const ItemId item : batch) {
            const auto pairs = std::ranges::equal_range(part.assignments, item, {}, &Assignment<Scalar>::item);
            if (const std::size_t place = --wanted[item]; place < pairs.size() && result.assignments.size() < budget) {
                const auto& pair = result.assignments.emplace_back(pairs[static_cast<std::ptrdiff_t>(place)]);
                result.objective += detail::utility(options, pair.success);
                --annotators[index(pair.annotator)].limit;
                seen[item].push_back(pair.annotator);
            }
        }
    }
    std::ranges::sort(result.assignments, {}, [](const auto& pair) { return std::tuple(pair.item, pair.annotator); });
    return result;
}

}  // namespace crowdsage
