#pragma once

// Finds the qualified pairs without trying every annotator on every item.

#include <algorithm>
#include <atomic>
#include <crowdsage/assignment/detail/graph.hpp>
#include <crowdsage/assignment/detail/skill_index.hpp>
#include <crowdsage/assignment/problem.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Finds an item's qualified annotators through the class index. Putting the best gains of anyone into the equation
/// of confusion/detail/gains.hpp shows which classes a qualified annotator must have learned.
template <class Scalar>
class PairSearch {
public:
    PairSearch(const SkillIndex& skill_index, const AssignmentOptions& options)
        : index_(skill_index),
          options_(options),
          terms_by_class_(skill_index.best_gains.size()),
          visited_(skill_index.ids.size()) {}

    /// Appends up to `wanted` edges, and returns whether no others can exist.
    bool run(const OpenItem<Scalar>& item, std::size_t wanted, std::vector<Edge>& edges) {
        index_.mark(item.seen, visited_, ++stamp_);
        terms_.read(item.probabilities, *index_.taxonomy);
        edges_ = &edges;
        wanted_ = edges.size() + wanted;
        effort_ = wanted * effort_per_pair;
        start_ = mix(mix(options_.seed) + index(item.item));
        for (const ClassTally& entry : terms_.entries) {
            terms_by_class_[index(entry.label)] = entry.weight;
        }
        const bool complete = search();
        for (const ClassTally& entry : terms_.entries) {
            terms_by_class_[index(entry.label)] = 0;
        }
        return complete;
    }

private:
    // Effort is counted in index entries read. Its limit keeps a batch's time in proportion to max_pairs.
    static constexpr std::size_t effort_per_pair = 128;
    static constexpr std::size_t effort_per_profile = 16;
    /// Bounds are loosened by this much, so that rounding to float never hides a qualified annotator.
    static constexpr double rounding = 1e-6;
    /// A success that equals min_success qualifies, in whatever order it was summed.
    static constexpr double summing_error = 1e-12;
    /// Reading this many entries of a profile takes about as long as searching it for one.
    static constexpr std::size_t reads_per_search = 16;

    /// The most that a listed class can add to anyone's success.
    struct ClassBound {
        double most;
        ClassId label;
    };

    bool search() {
        // `slack` is how far the best imaginable annotator would be above the threshold.
        double slack = index_.untrained + terms_.each * index_.best_total_gain - options_.min_success + rounding;
        bounds_.clear();
        for (const ClassTally& entry : terms_.entries) {
            const double most = entry.weight * index_.best_gains[index(entry.label)];
            if (most > 0) {
                bounds_.push_back({most, entry.label});
                slack += most;
            } else if (entry.weight < 0 && !index_.worst_gains.empty()) {
                slack += entry.weight * index_.worst_gains[index(entry.label)];
            }
        }
        if (slack < 0) {
            return true;
        }
        std::sort(bounds_.begin(), bounds_.end(), [](const ClassBound& a, const ClassBound& b) {
            return a.most != b.most ? a.most > b.most : a.label < b.label;
        });
        if (!bounds_.empty() && bounds_.front().most > slack) {
            return search_required(slack);
        }
        // Whoever is on none of the lists so far has lost all that those classes could add.
        for (const ClassBound& bound : bounds_) {
            if (!scan(bound, slack, {})) {
                return false;
            }
            slack -= bound.most;
            if (slack < 0) {
                return true;
            }
        }
        return visit_cyclically(index_.ids.size(),
                                [&](std::size_t position) { try_pair(static_cast<std::uint32_t>(position)); });
    }

    /// Nobody qualifies without every class that adds more than the slack, so the shortest of their lists is enough.
    bool search_required(double slack) {
        ClassFilter required;
        const ClassBound* rarest = bounds_.data();
        for (const ClassBound& bound : bounds_) {
            if (bound.most > slack) {
                required.add(bound.label);
                if (index_.learners[index(bound.label)].size() < index_.learners[index(rarest->label)].size()) {
                    rarest = &bound;
                }
            }
        }
        return scan(*rarest, slack, required);
    }

    bool scan(const ClassBound& bound, double slack, const ClassFilter& required) {
        const auto learners = index_.learners[index(bound.label)];
        const double least_gain = (bound.most - slack) / terms_by_class_[index(bound.label)];
        return visit_cyclically(learners.size(), [&](std::size_t position) {
            const SkillIndex::Learner& learner = learners[position];
            if (learner.learned.may_hold(required) && learner.gain >= least_gain) {
                try_pair(learner.annotator);
            }
        });
    }

    /// Visits the numbers below `count` from the item's own starting point. Returns whether it got through them.
    template <class Visit>
    bool visit_cyclically(std::size_t count, const Visit& visit) {
        std::size_t position = count > 0 ? start_ % count : 0;
        for (std::size_t left = count; left > 0; --left) {
            if (effort_ == 0) {
                return false;
            }
            --effort_;
            visit(position);
            position = position + 1 < count ? position + 1 : 0;
        }
        return true;
    }

    void try_pair(std::uint32_t annotator) {
        if (std::exchange(visited_[annotator], stamp_) == stamp_) {
            return;
        }
        effort_ -= std::min(effort_, effort_per_profile);
        // Rounded as success_probability() rounds it, so that the two agree on who qualifies.
        const double chance = static_cast<Scalar>(success(annotator));
        if (chance >= options_.min_success - summing_error) {
            edges_->push_back({annotator, static_cast<float>(utility(options_, chance))});
            effort_ = edges_->size() < wanted_ ? effort_ : 0;
        }
    }

    [[nodiscard]] double success(std::uint32_t annotator) const noexcept {
        const auto profile = index_.profiles[annotator];
        if (profile.size() > reads_per_search * terms_.entries.size()) {
            return terms_.success(index_.untrained, profile, index_.total_gains[annotator]);
        }
        double sum = index_.untrained + terms_.each * index_.total_gains[annotator];
        for (const ClassTally& entry : profile) {
            sum += terms_by_class_[index(entry.label)] * entry.weight;
        }
        return std::clamp(sum, 0.0, 1.0);
    }

    const SkillIndex& index_;
    const AssignmentOptions& options_;
    std::vector<double> terms_by_class_;  // terms_ as a dense vector; all 0 between items.
    std::vector<std::uint32_t> visited_;
    std::uint32_t stamp_ = 0;
    std::vector<ClassBound> bounds_;
    SuccessTerms terms_;
    std::vector<Edge>* edges_ = nullptr;
    std::size_t wanted_ = 0;
    std::size_t effort_ = 0;
    std::uint64_t start_ = 0;
};

/// One item of a walk through all in order. The items lie all over memory, so the next ones are prefetched.
template <class Scalar>
const OpenItem<Scalar>& item_at(std::span<const OpenItem<Scalar>* const> items, std::size_t position) {
    constexpr std::size_t ahead = 8;
    if (position + ahead < items.size()) {
        prefetch(items[position + ahead]);
        prefetch(&items[position + ahead]->covered);
        prefetch(items[position + ahead / 2]->probabilities.listed().data());
    }
    return *items[position];
}

template <class Scalar>
PairGraph find_pairs(std::span<const OpenItem<Scalar>* const> items, const SkillIndex& skill_index,
                     const Capacities& capacities, const AssignmentOptions& options, const Parallel& parallel) {
    constexpr std::size_t grain = 1024;
    constexpr std::size_t least_pairs_per_place = 4;  // Some of them will be taken by other items.
    PairGraph graph;
    graph.edges.resize(items.size());
    graph.blocks.resize((items.size() + grain - 1) / grain);
    std::vector<std::optional<PairSearch<Scalar>>> searches(parallel.threads());
    std::atomic<bool> exhaustive{true};
    parallel.for_ranges(items.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        auto& search = searches[worker] ? *searches[worker] : searches[worker].emplace(skill_index, options);
        std::vector<Edge> found;
        std::vector<std::size_t> offsets{0};
        for (std::size_t item = begin; item < end; ++item) {
            const std::size_t wanted =
                std::max(options.max_pairs / items.size(), least_pairs_per_place * capacities.items[item]);
            if (!search.run(item_at(items, item), wanted, found)) {
                exhaustive.store(false, std::memory_order_relaxed);
            }
            offsets.push_back(found.size());
        }
        auto& block = graph.blocks[begin / grain];
        block.assign(found.begin(), found.end());
        for (std::size_t item = begin; item < end; ++item) {
            graph.edges[item] = {block.data() + offsets[item - begin], block.data() + offsets[item - begin + 1]};
        }
    });
    graph.exhaustive = exhaustive;
    return graph;
}

}  // namespace crowdsage::detail
