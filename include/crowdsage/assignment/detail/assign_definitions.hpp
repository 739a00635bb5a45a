#pragma once

// The functions of assignment/assign.hpp: they check a batch, hand it to its method and report the result.

#include <algorithm>
#include <crowdsage/assignment/assign.hpp>
#include <crowdsage/assignment/detail/auction.hpp>
#include <crowdsage/assignment/detail/graph.hpp>
#include <crowdsage/assignment/detail/heuristics.hpp>
#include <crowdsage/assignment/detail/search.hpp>
#include <crowdsage/assignment/detail/skill_index.hpp>
#include <crowdsage/core/grouping.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

template <class Entry, Identifier Id>
void check_listed_once(std::string_view name, std::span<const Entry> entries, Id Entry::*member) {
    std::vector<Id> ids(entries.size());
    std::transform(entries.begin(), entries.end(), ids.begin(), [member](const Entry& entry) { return entry.*member; });
    std::sort(ids.begin(), ids.end());
    if (const auto twice = std::adjacent_find(ids.begin(), ids.end()); twice != ids.end()) {
        fail(name, " ", *twice, " is listed twice; each may be in a batch once");
    }
}

/// A checked batch: the items and annotators that have room, numbered by position.
template <class Scalar>
class Batch {
public:
    Batch(std::span<const OpenItem<Scalar>> items, std::span<const AvailableAnnotator> annotators,
          const Skills<Scalar>& skills, const AssignmentOptions& options)
        : skills_(skills), options_(options), index_(with_room(annotators), skills, options) {
        capacities_.annotators.resize(index_.ids.size());
        for (const AvailableAnnotator& available : annotators) {
            if (const std::uint32_t position = index_.positions[index(available.annotator)];
                position != SkillIndex::absent) {
                capacities_.annotators[position] = least(available.limit, options.per_annotator, items.size());
            }
        }
        place(items);
    }

    [[nodiscard]] AssignmentResult<Scalar> solve(const Parallel& parallel) const {
        if (options_.method == AssignmentMethod::random) {
            return report(match_at_random<Scalar>(items_, index_, capacities_, Random(options_.seed)), true, parallel);
        }
        PairGraph graph = find_pairs<Scalar>(items_, index_, capacities_, options_, parallel);
        const bool exhaustive = graph.exhaustive;
        return report(match(std::move(graph), parallel), exhaustive, parallel);
    }

private:
    static std::uint32_t least(std::size_t a, std::size_t b, std::size_t c) {
        return static_cast<std::uint32_t>(std::min({a, b, c}));
    }

    [[nodiscard]] std::vector<AnnotatorId> with_room(std::span<const AvailableAnnotator> annotators) const {
        check_listed_once("annotator", annotators, &AvailableAnnotator::annotator);
        std::vector<AnnotatorId> ids;
        for (const AvailableAnnotator& available : annotators) {
            check_id("annotator", available.annotator, skills_.annotators());
            if (available.limit > 0 && options_.per_annotator > 0) {
                ids.push_back(available.annotator);
            }
        }
        return ids;
    }

    /// Items with the same likeliest class are placed together, since they read the same parts of the index.
    void place(std::span<const OpenItem<Scalar>> items) {
        check_listed_once("item", items, &OpenItem<Scalar>::item);
        std::vector<std::tuple<ClassId, ItemId, const OpenItem<Scalar>*>> order;
        for (const OpenItem<Scalar>& item : items) {
            check_same_classes("an item's distribution", item.probabilities.classes(), "the skills", skills_.classes());
            check_probability("covered", item.covered);
            for (const AnnotatorId annotator : item.seen) {
                check_id("annotator", annotator, skills_.annotators());
            }
            if (least(item.limit, options_.per_item, index_.ids.size()) > 0) {
                order.emplace_back(item.probabilities.top().label, item.item, &item);
            }
        }
        std::sort(order.begin(), order.end());
        for (const auto& entry : order) {
            items_.push_back(std::get<2>(entry));
            capacities_.items.push_back(least(items_.back()->limit, options_.per_item, index_.ids.size()));
        }
        std::vector<std::pair<ItemId, std::uint32_t>> by_id;
        by_id.reserve(order.size());
        for (std::uint32_t position = 0; position < order.size(); ++position) {
            by_id.emplace_back(std::get<1>(order[position]), position);
        }
        std::sort(by_id.begin(), by_id.end());
        for (const auto& entry : by_id) {
            rising_.push_back(entry.second);
        }
    }

    [[nodiscard]] std::vector<Match> match(PairGraph graph, const Parallel& parallel) const {
        if (options_.method == AssignmentMethod::greedy) {
            return match_greedily(std::move(graph), capacities_, index_.costs, rising_, parallel);
        }
        if (options_.method == AssignmentMethod::optimal) {
            return match_by_auction(std::move(graph), capacities_, parallel);
        }
        std::vector<double> missing(items_.size());
        std::transform(items_.begin(), items_.end(), missing.begin(), [](auto* item) { return 1 - item->covered; });
        return match_for_coverage(std::move(graph), capacities_, std::move(missing), parallel);
    }

    /// success_probability(), without working the annotator's gains out again where there is a taxonomy.
    [[nodiscard]] Scalar success(const OpenItem<Scalar>& item, AnnotatorId annotator, SuccessTerms& terms) const {
        if (skills_.taxonomy().groups() == 0) {
            return success_probability(item.probabilities, skills_, annotator, options_.now);
        }
        const std::uint32_t position = index_.positions[index(annotator)];
        terms.read(item.probabilities, skills_.taxonomy());
        return static_cast<Scalar>(
            terms.success(index_.untrained, index_.profiles[position], index_.total_gains[position]));
    }

    [[nodiscard]] AssignmentResult<Scalar> report(const std::vector<Match>& matches, bool exhaustive,
                                                  const Parallel& parallel) const {
        check_count("assignments", matches.size());
        using Pair = Assignment<Scalar>;
        auto chosen = group_by<Pair>(items_.size(), matches.size(), Parallel(), [&](std::size_t i, const auto& emit) {
            emit(matches[i].item, Pair{.annotator = index_.ids[matches[i].annotator]});
        });
        std::vector<double> missing(items_.size());
        // In the batch's own order, where neighbours share annotators, the skills are read from the cache.
        parallel.for_ranges(items_.size(), batch_grain,
                            [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                SuccessTerms terms;
                                for (std::size_t position = begin; position < end; ++position) {
                                    const OpenItem<Scalar>& item = item_at<Scalar>(items_, position);
                                    missing[position] = 1 - item.covered;
                                    std::ranges::sort(chosen[position], {}, &Pair::annotator);
                                    for (Pair& pair : chosen[position]) {
                                        pair.item = item.item;
                                        pair.success = success(item, pair.annotator, terms);
                                    }
                                }
                            });
        AssignmentResult<Scalar> result{.exhaustive = exhaustive};
        result.assignments.reserve(matches.size());
        for (const std::uint32_t position : rising_) {
            for (const Pair& pair : chosen[position]) {
                const double value = utility(options_, pair.success);
                result.assignments.push_back(pair);
                result.objective += value;
                result.coverage += missing[position] * value;
                missing[position] *= 1 - value;
            }
        }
        return result;
    }

    const Skills<Scalar>& skills_;
    const AssignmentOptions& options_;
    SkillIndex index_;
    std::vector<const OpenItem<Scalar>*> items_;
    std::vector<std::uint32_t> rising_;  // The items' positions in rising order of id.
    Capacities capacities_;
};

}  // namespace detail

template <class Scalar>
AssignmentResult<Scalar> assign(std::type_identity_t<std::span<const OpenItem<Scalar>>> items,
                                std::span<const AvailableAnnotator> annotators, const Skills<Scalar>& skills,
                                const AssignmentOptions& options) {
    detail::check_options(options);
    detail::check_time("now", options.now);
    detail::check_count("items", items.size());
    const Parallel parallel(options.threads, options.executor);
    return detail::Batch<Scalar>(items, annotators, skills, options).solve(parallel);
}

template <class Scalar>
AssignmentResult<Scalar> assign(const DistributionTable<Scalar>& probabilities, std::span<const ItemId> open_items,
                                const VoteTable& votes, const Skills<Scalar>& skills,
                                const AssignmentOptions& options) {
    detail::Groups<AnnotatorId> voters;
    std::vector<OpenItem<Scalar>> items;
    items.reserve(open_items.size());
    for (const ItemId item : open_items) {
        const auto distribution = probabilities[item];
        double missing = 1;
        for (const AnnotatorId voter : detail::append_voters(votes, item, voters.values)) {
            missing *= 1 - success_probability(distribution, skills, voter, options.now);
        }
        voters.close();
        items.push_back({.item = item, .probabilities = distribution, .covered = 1 - missing});
    }
    for (std::size_t i = 0; i < items.size(); ++i) {
        items[i].seen = voters[i];
    }
    std::vector<AvailableAnnotator> annotators(skills.annotators());
    for (std::size_t id = 0; id < annotators.size(); ++id) {
        annotators[id].annotator = static_cast<AnnotatorId>(id);
    }
    return assign(items, annotators, skills, options);
}

}  // namespace crowdsage
