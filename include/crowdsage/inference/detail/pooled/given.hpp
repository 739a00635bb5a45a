#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/class_pairs.hpp>
#include <crowdsage/inference/detail/class_table.hpp>
#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Fills Arrays::given: hands each vote, once, the counts of the other items that no iteration changes. The sweeps then
// never search a table.

namespace crowdsage::detail::pooled {

/// Sets Given::starts.
template <class Scalar>
void place_runs(Arrays<Scalar>& arrays) {
    std::uint64_t end = 0;
    arrays.given.starts.resize(arrays.items() + 1);
    for (std::size_t item = 0; item < arrays.items(); ++item) {
        end += std::uint64_t{arrays.votes(item).size()} * (arrays.layout.candidates[item].size() + 1);
        arrays.given.starts[item + 1] = static_cast<std::uint32_t>(end);
    }
    check_count("pairs of a vote and a candidate class", end);
}

/// Counts the true classes behind each label, and gives each vote for it the counts without its item.
template <class Scalar>
class MixUpCounter {
    using Entry = VoteBallot<Scalar>;

public:
    /// The ballots are by label, and have their run in Given as their block. Their `by_habit` is set too.
    MixUpCounter(Arrays<Scalar>& arrays, Groups<Entry>& ballots) : arrays_(arrays), ballots_(ballots) {}

    void run() && {
        const std::size_t classes = arrays_.classes();
        const ClassPairs sums = count();
        arrays_.given.allocate(arrays_.given.mix_ups);
        arrays_.model.crowd.mix_ups = build_groups<ClassWeight<float>>(
            classes, coarse_grain(classes), arrays_.team,
            [&, counts = ClassTable<double>()](std::size_t label, auto& out) mutable {
                counts.reset(classes);
                sums.for_row(label, [&](ClassId true_class, double weight) {
                    counts.use(true_class) = weight;
                    if (index(true_class) != label) {
                        out.push_back({true_class, static_cast<float>(weight)});
                    }
                });
                const std::span<Entry> all = ballots_[label];
                for (std::size_t begin = 0, end = 0; begin < all.size(); begin = end) {
                    while (end < all.size() && all[end].first_slot == all[begin].first_slot) {
                        ++end;
                    }
                    give(all.subspan(begin, end - begin), counts);
                }
            });
    }

private:
    /// Of votes like this one that have this weight together. Mix-ups do not ask for the slot of their label.
    [[nodiscard]] VoteContribution<Scalar> contribution(const Entry& ballot, double weight) const noexcept {
        return {ballot.label,
                ballot.checked ? weight : 0,
                {arrays_.shares.data() + ballot.first_slot, ballot.slots},
                ballot.slots};
    }

    [[nodiscard]] ClassPairs count() const {
        const Buffer<QuizCell>& cells = arrays_.model.quizzes.values;
        const auto quizzes = group_by<ClassTally>(
            arrays_.classes(), cells.size(), arrays_.team, [&](std::size_t position, const auto& emit) {
                emit(index(cells[position].label), ClassTally{cells[position].true_class, cells[position].weight});
            });
        const auto count_label = [&](std::size_t label, const auto& add) {
            for (const ClassTally& quiz : quizzes[label]) {
                add(quiz.label, quiz.weight);
            }
            for (const Entry& ballot : ballots_[label]) {
                look_ahead(ballot, ballots_.values,
                           [&](const Entry& later) { prefetch_run(&arrays_.shares[later.first_slot], later.slots); });
                const auto own = contribution(ballot, ballot.weight);
                for (const Share<Scalar>& share : own.shares) {
                    add(share.label, own.mix_ups(share));
                }
            }
        };
        return {arrays_.classes(), arrays_.layout.table.size() + quiz_bound(arrays_.evidence), arrays_.team,
                count_label};
    }

    /// Takes all the votes for one label on one item, and the label's counts by true class.
    void give(std::span<Entry> alike, const ClassTable<double>& counts) const {
        const CrowdStatistics& crowd = arrays_.model.crowd;
        const double weight = total_weight(alike);
        const auto base_rate = static_cast<Scalar>(
            crowd.totals.base_rate(crowd.classes[index(alike[0].label)].named - weight, arrays_.classes()));
        const auto own = contribution(alike[0], weight);
        Scalar* const runs = arrays_.given.mix_ups.data();
        for (Entry& ballot : alike) {
            look_ahead(ballot, ballots_.values, [&](const Entry& later) {
                prefetch_run(&arrays_.shares[later.first_slot], later.slots);
                prefetch_run(runs + later.block, later.slots + 1);
            });
            ballot.by_habit = ballot.picked ? ballot.by_habit : base_rate;
            Scalar* out = runs + ballot.block;
            *out++ = base_rate;
            for (const Share<Scalar>& share : own.shares) {
                *out++ = static_cast<Scalar>(positive(counts[share.label] - own.mix_ups(share)));
            }
        }
    }

    Arrays<Scalar>& arrays_;
    Groups<Entry>& ballots_;
};

/// Fills Given::offered and Given::list_mix_ups, once the crowd's mix-ups are counted.
template <class Scalar>
void give_choices(Arrays<Scalar>& arrays) {
    const Layout& layout = arrays.layout;
    bool any = false;
    for (std::size_t vote = 0; vote < layout.table.context_table({}).shown.size() && !any; ++vote) {
        any = !arrays.choices(vote).empty();
    }
    if (!any) {
        return;
    }
    Given<Scalar>& given = arrays.given;
    given.allocate(given.offered);
    given.allocate(given.list_mix_ups);
    arrays.for_active([&](std::size_t item) {
        const auto labels = layout.candidates[item];
        const auto own = arrays.contribution(item);
        for (std::size_t vote = layout.votes().offsets[item]; vote < layout.votes().offsets[item + 1]; ++vote) {
            const auto choices = arrays.choices(vote);
            Scalar* offered = &given.offered[arrays.run(item, vote)];
            *offered = static_cast<Scalar>(choices.size());
            std::ranges::transform(labels, offered + 1, [&](ClassId label) {
                return Scalar(choices.empty() || contains(choices, label) ? 1 : 0);
            });
            Scalar* sums = &given.list_mix_ups[arrays.run(item, vote)];
            std::fill_n(sums, labels.size() + 1, Scalar(0));
            count_list_mix_ups(arrays.model.crowd, choices, labels, own,
                               [&](std::size_t slot, double weight) { sums[slot + 1] += static_cast<Scalar>(weight); });
        }
    });
}

}  // namespace crowdsage::detail::pooled
