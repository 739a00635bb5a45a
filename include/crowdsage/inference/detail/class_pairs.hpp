#pragma once

#include <cmath>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/class_table.hpp>
#include <crowdsage/inference/detail/shards/mail.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

// Sparse sums by two classes, such as an answer and the true class behind it. They are exact, as those of sums.hpp are.

namespace crowdsage::detail {

/// A bound on what this shard's quiz answers add to any sum. Its total over the shards is the same however they lie.
template <class Scalar>
[[nodiscard]] std::uint64_t quiz_bound(const Evidence<Scalar>& evidence) {
    std::uint64_t bound = 0;
    for (std::size_t position = 0; position < evidence.quiz_answers(); ++position) {
        bound += static_cast<std::uint64_t>(std::ceil(evidence.quiz_answer(position).weight));
    }
    return bound;
}

class ClassPairs {
    using Sum = ClassWeight<std::int64_t>;

public:
    /// count(first, add) calls add(second, weight) for this shard's terms of one first class. `bound` is as in
    /// fixed_point_scale().
    template <class Count>
    ClassPairs(std::size_t classes, std::uint64_t bound, const Team& team, const Count& count)
        : scale_(fixed_point_scale(bound, team.shards)) {
        sums_ = add_up(classes, team, [&](std::size_t first, ClassTable<std::int64_t>& table) {
            count(first, [&table, scale = scale_](ClassId second, double weight) {
                table.use(second) += static_cast<std::int64_t>(weight * scale);
            });
        });
        if (team.sharded()) {
            merge_shards(classes, team);
        }
    }

    /// Calls visit(second, weight) for each sum above 0 of a first class, in rising order of the second.
    template <class Visit>
    void for_row(std::size_t first, const Visit& visit) const {
        for (const Sum& sum : sums_[first]) {
            visit(sum.label, static_cast<double>(sum.weight) / scale_);
        }
    }

private:
    struct Entry {
        std::uint32_t first;
        ClassId second;
        std::int64_t sum;
    };

    template <class Fill>
    static Groups<Sum> add_up(std::size_t classes, const Parallel& parallel, const Fill& fill) {
        return build_groups<Sum>(classes, coarse_grain(classes), parallel,
                                 [&, table = ClassTable<std::int64_t>()](std::size_t first, auto& out) mutable {
                                     table.reset(classes);
                                     fill(first, table);
                                     for (const ClassId second : table.sorted_classes()) {
                                         if (table[second] > 0) {
                                             out.push_back({second, table[second]});
                                         }
                                     }
                                 });
    }

    static Groups<Sum> by_first(const std::vector<Entry>& entries, std::size_t classes, const Parallel& parallel) {
        return group_by<Sum>(classes, entries.size(), parallel, [&](std::size_t position, const auto& emit) {
            emit(entries[position].first, Sum{entries[position].second, entries[position].sum});
        });
    }

    /// The sums as lists, in which those of each first class lie together.
    [[nodiscard]] std::vector<std::vector<Entry>> dealt(std::size_t lists) const {
        std::vector<std::vector<Entry>> entries(lists);
        for (std::uint32_t first = 0; first < sums_.groups(); ++first) {
            for (const Sum& sum : sums_[first]) {
                entries[first % lists].push_back({first, sum.label, sum.weight});
            }
        }
        return entries;
    }

    /// Each shard adds up some of the rows, so that none ever holds all shards' parts.
    void merge_shards(std::size_t classes, const Team& team) {
        const Groups<Sum> parts = by_first(route_joined(dealt(team.shards.shards()), team.shards), classes, team);
        sums_ = add_up(classes, team, [&](std::size_t first, ClassTable<std::int64_t>& table) {
            for (const Sum& part : parts[first]) {
                table.use(part.label) += part.weight;
            }
        });
        sums_ = by_first(team.shards.gather(std::move(dealt(1).front())), classes, team);
    }

    double scale_;
    Groups<Sum> sums_;  // By the first class.
};

}  // namespace crowdsage::detail
