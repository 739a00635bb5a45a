#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/candidate_rule.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

// Makes the rule for candidates from the evidence, and lays out each item's votes and candidates in flat arrays.

namespace crowdsage::detail {

/// How often one class was named for another, in fixed point, so that sums are the same on any threads and shards.
struct MixUpCount {
    ClassId answer;
    ClassId true_class;
    std::int64_t count;
};

/// Calls emit(answer, true class, weight) for each wrong quiz answer and each disagreement with an item's plurality.
/// Sources count the items first and the quiz answers after them.
template <class Scalar, class Emit>
void emit_mix_ups(const Evidence<Scalar>& evidence, const VoteTable& table, std::size_t source, const Emit& emit) {
    if (source >= table.items()) {
        const QuizAnswerView quiz = evidence.quiz_answer(source - table.items());
        for (const ClassId answer : quiz.answer) {
            if (answer != quiz.true_class) {
                emit(answer, quiz.true_class, quiz.weight / static_cast<double>(quiz.answer.size()));
            }
        }
        return;
    }
    const auto votes = table[static_cast<ItemId>(source)];
    if (std::ranges::all_of(votes, [&](const Vote& vote) { return vote.label == votes.front().label; })) {
        return;
    }
    std::vector<ClassTally> tallies;
    tally_votes(votes, tallies);
    keep_heaviest(tallies, CandidateOptions().voted, 1);
    const double most = std::ranges::min(tallies, heavier).weight;
    for (const auto& [leader, weight] : tallies) {
        for (const ClassTally& other : tallies) {
            if (weight == most && other.label != leader) {
                const double share = other.weight == most ? 0.5 : 1;  // Two leaders meet twice.
                emit(other.label, leader, share);
                emit(leader, other.label, share);
            }
        }
    }
}

/// Adds up the counts of each true class, for each answer.
[[nodiscard]] inline Groups<MixUpCount> add_up(const Groups<MixUpCount>& by_answer, const Parallel& parallel) {
    const std::size_t classes = by_answer.groups();
    const auto fill = [&, sums = ClassTable<std::int64_t>()](std::size_t answer, auto& out) mutable {
        sums.reset(classes);
        for (const MixUpCount& term : by_answer[answer]) {
            sums.use(term.true_class) += term.count;
        }
        for (const ClassId true_class : sums.sorted_classes()) {
            out.push_back({static_cast<ClassId>(answer), true_class, sums[true_class]});
        }
    };
    return build_groups<MixUpCount>(classes, coarse_grain(classes), parallel, fill);
}

/// Adds up all shards' counts. Each shard takes some of the answers, so that none ever holds all shards' parts.
[[nodiscard]] inline Groups<MixUpCount> add_up_shards(const Groups<MixUpCount>& own, const Workers& workers) {
    const auto by_answer = [&](const Buffer<MixUpCount>& list) {
        return group_by<MixUpCount>(own.groups(), list.size(), workers,
                                    [&](std::size_t at, const auto& emit) { emit(index(list[at].answer), list[at]); });
    };
    std::vector<Buffer<MixUpCount>> outgoing(workers.shards.shards());
    for (const MixUpCount& sum : own.values) {
        outgoing[index(sum.answer) % outgoing.size()].push_back(sum);
    }
    return by_answer(
        workers.shards.gather(add_up(by_answer(route_joined(std::move(outgoing), workers.shards)), workers).values));
}

/// The mix-ups of all shards, by answer and then true class.
template <class Scalar>
[[nodiscard]] Groups<MixUpCount> count_mix_ups(const Evidence<Scalar>& evidence, const VoteTable& votes,
                                               const Workers& workers) {
    std::uint64_t bound = votes.items();  // Its total over the shards is the same however the evidence is split.
    for (std::size_t position = 0; position < evidence.quiz_answers(); ++position) {
        bound += static_cast<std::uint64_t>(std::ceil(evidence.quiz_answer(position).weight));
    }
    const double scale = fixed_point_scale(bound, workers.shards);
    const auto visit = [&](std::size_t source, const auto& emit) {
        emit_mix_ups(evidence, votes, source, [&](ClassId answer, ClassId true_class, double weight) {
            emit(index(answer), MixUpCount{answer, true_class, static_cast<std::int64_t>(weight * scale)});
        });
    };
    const std::size_t sources = votes.items() + evidence.quiz_answers();
    const Groups<MixUpCount> own = add_up(group_by<MixUpCount>(evidence.classes(), sources, workers, visit), workers);
    return workers.sharded() ? add_up_shards(own, workers) : own;
}

/// Appends the labels of the `count` heaviest tallies that weigh anything, in rising order.
inline void append_heaviest(std::vector<ClassTally> tallies, std::size_t count, std::vector<ClassId>& labels) {
    std::erase_if(tallies, [](const ClassTally& tally) { return tally.weight == 0; });
    keep_heaviest(tallies, count);
    for (const ClassTally& tally : tallies) {
        labels.push_back(tally.label);
    }
}

/// By group: its `count` classes with the most votes. `totals` has every class.
[[nodiscard]] inline Groups<ClassId> commonest_by_group(const Taxonomy& taxonomy, std::vector<ClassTally> totals,
                                                        std::size_t count) {
    std::sort(totals.begin(), totals.end(), heavier);
    std::vector<std::vector<ClassTally>> lists(taxonomy.groups());
    for (const ClassTally& total : totals) {
        for (GroupId group = taxonomy.parent(total.label); group != no_group && lists[index(group)].size() <= count;
             group = taxonomy.parent(group)) {
            lists[index(group)].push_back(total);
        }
    }
    Groups<ClassId> common;
    for (std::vector<ClassTally>& list : lists) {
        keep_heaviest(list, count, count);
        std::ranges::transform(list, std::back_inserter(common.values), &ClassTally::label);
        common.close();
    }
    return common;
}

template <class Scalar>
CandidateRule make_candidate_rule(const Evidence<Scalar>& evidence, const VoteTable& votes,
                                  const CandidateOptions& options, const Workers& workers) {
    check_at_least("candidates.voted", options.voted, 1);
    check_at_least("candidates.classifier", options.classifier, 1);
    CandidateRule rule{options, {}, {}};
    const std::size_t classes = evidence.classes();
    if (classes <= options.all_up_to) {
        check_count("pairs of an item and a candidate class", std::uint64_t{evidence.items()} * classes);
        return rule;
    }
    const Groups<MixUpCount> mix_ups = count_mix_ups(evidence, votes, workers);
    rule.mistaken_for =
        build_groups<ClassId>(classes, coarse_grain(classes), workers, [&](std::size_t answer, auto& out) {
            std::vector<ClassTally> tallies;
            for (const MixUpCount& mix_up : mix_ups[answer]) {
                tallies.push_back({mix_up.true_class, static_cast<double>(mix_up.count)});
            }
            // Even one mix-up counts: it can make a class far likelier than the lump would say.
            append_heaviest(std::move(tallies), options.confused, out);
        });

    SharedSums named(classes, votes.size(), workers);
    const auto counts = named.part(0);
    for (const Vote& vote : votes.groups({}).values) {
        counts.add(index(vote.label), vote.weight);
    }
    std::vector<ClassTally> totals;
    for (const double weight : named.totals()) {
        totals.push_back({static_cast<ClassId>(totals.size()), weight});
    }
    if (evidence.taxonomy().groups() > 0) {
        rule.common_in = commonest_by_group(evidence.taxonomy(), totals, options.common);
    }
    append_heaviest(std::move(totals), options.common, rule.common);
    return rule;
}

/// One shard's items as inference iterates over them.
struct Layout {
    Sizes sizes;
    VoteTable table;
    CandidateRule rule;
    Groups<ClassId> candidates;  // By item. A position among its values is a slot of all items.

    /// A method that has no model of the taxonomy passes an empty one.
    template <class Scalar>
    Layout(const Evidence<Scalar>& evidence, VoteTable standing, const CandidateOptions& options,
           const Taxonomy& taxonomy, const Workers& workers)
        : sizes(evidence.sizes()),
          table(std::move(standing)),
          rule(make_candidate_rule(evidence, table, options, workers)) {
        const auto select = [&, scratch = std::vector<ClassTally>()](std::size_t item, auto& labels) mutable {
            const auto id = static_cast<ItemId>(item);
            const std::size_t first = labels.size();
            rule.select(evidence.priors()[id], table[id], table.contexts(id), evidence.known(id).value_or(no_class),
                        labels, scratch);
            if (!taxonomy.empty() || (evidence.taxonomy().empty() && !table.group_votes(id).empty())) {
                rule.add_taxa(taxonomy, !evidence.priors()[id].listed().empty(), table.group_votes(id),
                              evidence.known_taxon(id).group(), labels, first);
            }
        };
        const std::size_t expected = sizes.classes <= options.all_up_to ? sizes.items * sizes.classes
                                                                        : evidence.priors().listed() + table.size();
        candidates = build_groups<ClassId>(sizes.items, item_grain, workers, select, expected);
    }

    [[nodiscard]] const Groups<Vote>& votes() const noexcept { return table.groups({}); }
};

}  // namespace crowdsage::detail
