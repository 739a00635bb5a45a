#pragma once

#include <algorithm>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/inference/detail/class_table.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

// The counts that go with a taxonomy: the crowd's, summed over each group, and those of the votes for groups. Such
// votes are kept out of the counts for classes, so naming the right genus is never a mistake.

namespace crowdsage::detail::pooled {

/// How votes for groups turned out. Only those that something can contradict count.
template <class Real = double>
struct GroupRecord {
    Real votes = 0;
    Real right = 0;     // By the beliefs.
    Real expected = 0;  // How many should be, going by their voters' votes for classes.

    template <class Other>
    void operator+=(const GroupRecord<Other>& more) noexcept {
        votes += more.votes;
        right += more.right;
        expected += more.expected;
    }
    template <class Other>
    [[nodiscard]] GroupRecord without(const GroupRecord<Other>& part) const noexcept {
        return {positive(votes - part.votes), positive(right - part.right), positive(expected - part.expected)};
    }

    /// f: what this annotator's odds of a right group are multiplied by, given the record of the whole crowd.
    [[nodiscard]] double factor(const GroupRecord& crowd) const noexcept {
        const auto odds = [&](Real GroupRecord::*count) {
            const double usual = accuracy_of({crowd.*count, positive(crowd.votes - crowd.*count)});
            return (this->*count + group_record_strength * usual) /
                   (positive(votes - this->*count) + group_record_strength * (1 - usual));
        };
        return odds(&GroupRecord::right) / odds(&GroupRecord::expected);
    }
};

/// ClassStatistics' counts of the same names, over the classes of a group.
struct GroupTotals {
    double named = 0;
    double items = 0;
};

/// All that a model has counted by group. It follows from the rest of the model, so it is not saved.
struct GroupStatistics {
    std::vector<GroupTotals> groups;
    double items = 0;  // Over all classes.
    GroupRecord<> record;

    GroupStatistics() = default;
    GroupStatistics(const Taxonomy& taxonomy, const CrowdStatistics& crowd,
                    std::span<const GroupRecord<float>> outcomes, const Communicator& shards)
        : groups(taxonomy.groups()) {
        for (std::uint32_t label = 0; label < crowd.classes.size(); ++label) {
            const ClassStatistics& counts = crowd.classes[label];
            items += counts.items.all;
            for (GroupId group = taxonomy.parent(ClassId{label}); group != no_group; group = taxonomy.parent(group)) {
                groups[index(group)].named += counts.named;
                groups[index(group)].items += counts.items.all;
            }
        }
        Exact<GroupRecord<>> sum;
        for (const GroupRecord<float>& outcome : outcomes) {
            sum += GroupRecord<>{outcome.votes, outcome.right, outcome.expected};
        }
        record = shards.sum(sum).value();
    }

    /// A group that is newer than the fit has no counts.
    [[nodiscard]] GroupTotals operator[](GroupId group) const noexcept {
        return index(group) < groups.size() ? groups[index(group)] : GroupTotals{};
    }
};

/// CrowdStatistics::mix_ups by group, for those that are wanted(group): how often its classes were a wrong answer to
/// each true class. With it, a vote for a family costs no more than one for a small genus.
template <class Wanted>
[[nodiscard]] Groups<ClassWeight<float>> sum_mix_ups(const Taxonomy& taxonomy, const CrowdStatistics& crowd,
                                                     const Wanted& wanted, const Parallel& parallel) {
    return build_groups<ClassWeight<float>>(
        taxonomy.groups(), coarse_grain(taxonomy.groups()), parallel,
        [&, sums = ClassTable<double>()](std::size_t key, auto& out) mutable {
            if (!wanted(static_cast<GroupId>(key))) {
                return;
            }
            sums.reset(crowd.classes.size());
            for (const ClassId label : taxonomy.classes_in(static_cast<GroupId>(key))) {
                for (const auto& [true_class, weight] : crowd.mix_ups.find(index(label))) {
                    sums.use(true_class) += weight;
                }
            }
            for (const ClassId true_class : sums.sorted_classes()) {
                out.push_back({true_class, static_cast<float>(sums[true_class])});
            }
        });
}

/// How readily each annotator stops at each rank.
class Stops {
public:
    Stops() = default;
    Stops(const Taxonomy& taxonomy, std::size_t annotators, std::span<const Vote> votes,
          std::span<const GroupVote> group_votes) {
        if (group_votes.empty()) {
            return;
        }
        for_classes_.resize(annotators);
        for (const Vote& vote : votes) {
            for_classes_[index(vote.annotator)] += vote.weight;
        }
        ranks_ =
            group_by<std::uint32_t>(annotators, group_votes.size(), Parallel(), [&](std::size_t i, const auto& emit) {
                emit(index(group_votes[i].annotator), static_cast<std::uint32_t>(taxonomy.rank(group_votes[i].group)));
            });
        for (std::size_t annotator = 0; annotator < annotators; ++annotator) {
            std::ranges::sort(ranks_[annotator]);
        }
        crowd_.resize(std::size_t{1} + std::ranges::max(ranks_.values));
        crowd_[0] = total_weight(votes);
        for (const std::uint32_t rank : ranks_.values) {
            ++crowd_[rank];
        }
        std::partial_sum(crowd_.rbegin(), crowd_.rend(), crowd_.rbegin());
    }

    /// The probability that their next vote names a taxon of this rank or a higher one.
    [[nodiscard]] double share(AnnotatorId annotator, std::size_t rank) const noexcept {
        if (rank == 0 || rank >= crowd_.size()) {
            return rank == 0 ? 1 : 0;
        }
        const auto ranks = ranks_.find(index(annotator));
        const auto stopped = static_cast<double>(ranks.end() - std::ranges::lower_bound(ranks, rank));
        const double votes = static_cast<double>(ranks.size()) +
                             (index(annotator) < for_classes_.size() ? for_classes_[index(annotator)] : 0);
        return (stopped + stop_strength * crowd_[rank] / crowd_[0]) / (votes + stop_strength);
    }

private:
    std::vector<double> for_classes_;  // By annotator: their other votes.
    Groups<std::uint32_t> ranks_;      // By annotator: those of their votes for groups, in rising order.
    std::vector<double> crowd_;        // By rank: everyone's votes at it or above.
};

}  // namespace crowdsage::detail::pooled
