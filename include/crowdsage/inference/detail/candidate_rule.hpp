#pragma once

#include <algorithm>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/candidates.hpp>
#include <crowdsage/inference/detail/class_pairs.hpp>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

// Which classes are an item's candidates. CandidateOptions has the numbers that a caller can change.

namespace crowdsage::detail {

/// A classifier whose leading classes hold less than this has probably missed, so look-alikes of the votes are added.
inline constexpr double vague_mass = 0.5;

/// Up to this many classes outside the list are candidates of every item that has a classifier. More would be too slow.
inline constexpr std::size_t most_outside_candidates = 4;

/// Picks an item's candidates.
struct CandidateRule {
    CandidateOptions options;
    Groups<ClassId> mistaken_for;  // By answer: the true classes that most often lie behind it.
    std::vector<ClassId> common;   // The most voted classes.
    Groups<ClassId> common_in{};   // The same by group of the taxonomy.

    /// Appends the candidates to `labels` in rising order. `known` may be no_class, and `contexts` empty.
    template <class Scalar>
    void select(const DistributionView<Scalar>& prior, std::span<const Vote> votes,
                std::span<const VoteContext> contexts, ClassId known, std::vector<ClassId>& labels,
                std::vector<ClassTally>& scratch) const {
        if (prior.classes() <= options.all_up_to) {
            for (std::size_t label = 0; label < prior.classes(); ++label) {
                labels.push_back(static_cast<ClassId>(label));
            }
            return;
        }
        const auto begin = static_cast<std::ptrdiff_t>(labels.size());
        const bool vague = take_leading(prior, labels, scratch) < vague_mass;
        const auto add = [&](ClassId label) { insert(label, labels, begin); };
        tally_votes(votes, scratch);
        keep_heaviest(scratch, options.voted, 1);
        for (const ClassTally& voted : scratch) {
            add(voted.label);
            if (vague) {
                std::ranges::for_each(mistaken_for.find(index(voted.label)), add);
            }
        }
        if (!contexts.empty()) {
            tally_choices(contexts, scratch);
            std::ranges::for_each(scratch, add, &ClassTally::label);
        }
        if (prior.listed().empty()) {
            std::ranges::for_each(common, add);
        }
        if (known != no_class) {
            add(known);
        }
    }

    /// Adds to the candidates that select() has put from `first` on: the classes outside the list, and for each group
    /// that is named the classes that could lead it.
    void add_taxa(const Taxonomy& taxonomy, bool classified, std::span<const GroupVote> votes, GroupId known,
                  std::vector<ClassId>& labels, std::size_t first) const {
        const auto begin = static_cast<std::ptrdiff_t>(first);
        const auto add = [&](ClassId label) { insert(label, labels, begin); };
        const auto represent = [&](GroupId group) {
            const auto inside = [&](ClassId label) { return taxonomy.contains(group, label); };
            const auto members = common_in.find(index(group));
            const auto present = std::count_if(labels.begin() + begin, labels.end(), inside);
            if (present < std::ssize(members)) {
                std::ranges::for_each(members, add);
            } else if (present == 0) {  // The group is newer than the rule.
                add(taxonomy.first_class(group));
            }
        };
        if (classified && taxonomy.outside().size() <= most_outside_candidates) {
            std::ranges::for_each(taxonomy.outside(), add);
        }
        for (const GroupVote& vote : votes.first(std::min(votes.size(), options.voted))) {
            if (vote.group != no_group) {
                represent(vote.group);
            }
        }
        for (const GroupVote& vote : votes) {
            if (vote.denied.is_class()) {
                add(vote.denied.label());
            }
        }
        if (known != no_group) {
            represent(known);
        }
    }

private:
    static void insert(ClassId label, std::vector<ClassId>& labels, std::ptrdiff_t begin) {
        const auto place = std::lower_bound(labels.begin() + begin, labels.end(), label);
        if (place == labels.end() || *place != label) {
            labels.insert(place, label);
        }
    }

    /// Replaces `tallies` by the classes that were offered most often.
    void tally_choices(std::span<const VoteContext> contexts, std::vector<ClassTally>& tallies) const {
        tallies.clear();
        for (const VoteContext& context : contexts) {
            if (context.choices.size() <= options.offered) {
                for (const ClassId label : context.choices) {
                    tallies.push_back({label, 1});
                }
            }
        }
        merge_tallies(tallies);
        keep_heaviest(tallies, options.offered);
    }

    /// Appends the classifier's leading classes in rising order, and returns their mass.
    template <class Scalar>
    double take_leading(const DistributionView<Scalar>& prior, std::vector<ClassId>& labels,
                        std::vector<ClassTally>& scratch) const {
        scratch.clear();
        for (const auto& entry : prior.listed()) {
            scratch.push_back({entry.label, entry.probability});
        }
        keep_heaviest(scratch, options.classifier, 1);
        for (const ClassTally& leading : scratch) {
            labels.push_back(leading.label);
        }
        return total_weight(scratch);
    }
};

/// Calls emit(answer, {true class, weight}) for each wrong quiz answer and each disagreement with an item's plurality.
/// Sources count the items first and the quiz answers after them.
template <class Scalar, class Emit>
void emit_mix_ups(const Evidence<Scalar>& evidence, const VoteTable& table, std::size_t source, const Emit& emit) {
    if (source >= table.items()) {
        const QuizAnswerView quiz = evidence.quiz_answer(source - table.items());
        for (const ClassId answer : quiz.answer) {
            if (answer != quiz.true_class) {
                emit(index(answer), ClassTally{quiz.true_class, quiz.weight / static_cast<double>(quiz.answer.size())});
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
        for (const ClassTally& other : std::span(tallies).first(weight == most ? tallies.size() : 0)) {
            if (other.label != leader) {
                const double share = other.weight == most ? 0.5 : 1;  // Two leaders meet twice.
                emit(index(other.label), ClassTally{leader, share});
                emit(index(leader), ClassTally{other.label, share});
            }
        }
    }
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
                                  const CandidateOptions& options, const Team& team) {
    check_at_least("candidates.voted", options.voted, 1);
    check_at_least("candidates.classifier", options.classifier, 1);
    CandidateRule rule{options, {}, {}};
    if (evidence.classes() <= options.all_up_to) {
        return rule;
    }
    const auto mix_ups = group_by<ClassTally>(
        evidence.classes(), votes.items() + evidence.quiz_answers(), team,
        [&](std::size_t source, const auto& emit) { emit_mix_ups(evidence, votes, source, emit); });
    const ClassPairs sums(evidence.classes(), votes.items() + quiz_bound(evidence), team,
                          [&](std::size_t answer, const auto& add) {
                              for (const ClassTally& mix_up : mix_ups[answer]) {
                                  add(mix_up.label, mix_up.weight);
                              }
                          });
    rule.mistaken_for = build_groups<ClassId>(
        evidence.classes(), coarse_grain(evidence.classes()), team, [&](std::size_t answer, auto& labels) {
            std::vector<ClassTally> tallies;
            sums.for_row(answer, [&](ClassId true_class, double weight) { tallies.push_back({true_class, weight}); });
            // Even one mix-up counts: it can make a class far likelier than the lump would say.
            append_heaviest(std::move(tallies), options.confused, labels);
        });

    SharedSums<> named(evidence.classes(), votes.size(), team);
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

}  // namespace crowdsage::detail
