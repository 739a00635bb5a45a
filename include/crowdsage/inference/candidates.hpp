#pragma once

#include <algorithm>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

namespace crowdsage {

/// Which classes get a probability of their own for an item. The others share its remaining mass.
/// Time and memory grow with votes x candidates, and not with the number of classes.
struct CandidateOptions {
    /// With at most this many classes every class is a candidate, which is exact. Set it to max_count to insist.
    std::size_t all_up_to = 20;
    /// The most classes taken from an item's votes, by weight. It keeps an item with countless votes affordable.
    std::size_t voted = 32;
    /// The most classes taken from the classifier, by probability.
    std::size_t classifier = 20;
    /// Where the classifier says little or nothing: how many classes to add that are often mistaken for each voted one.
    std::size_t confused = 8;
    /// Where there is no classifier: how many of the most voted classes overall to add.
    std::size_t common = 2;

    friend bool operator==(const CandidateOptions&, const CandidateOptions&) = default;
};

namespace detail {

using Tally = ClassProbability<double>;  // A class with a weight that need not be a probability.

/// Sorts by class and adds up the entries of each, in an order that does not depend on how they came.
inline void merge_tallies(std::vector<Tally>& tallies) {
    std::sort(tallies.begin(), tallies.end(), [](const Tally& a, const Tally& b) {
        return std::tie(a.label, a.probability) < std::tie(b.label, b.probability);
    });
    std::size_t kept = 0;
    for (const Tally& tally : tallies) {
        if (kept > 0 && tallies[kept - 1].label == tally.label) {
            tallies[kept - 1].probability += tally.probability;
        } else {
            tallies[kept++] = tally;
        }
    }
    tallies.resize(kept);
}

inline void tally_votes(std::span<const Vote> votes, std::vector<Tally>& tallies) {
    tallies.clear();
    for (const Vote& vote : votes) {
        tallies.push_back({vote.label, vote.weight});
    }
    if (tallies.size() > 1) {
        merge_tallies(tallies);
    }
}

inline void keep_heaviest(std::vector<Tally>& tallies, std::size_t count) {
    if (tallies.size() > count) {
        std::nth_element(tallies.begin(), tallies.begin() + static_cast<std::ptrdiff_t>(count), tallies.end(),
                         likelier);
        tallies.resize(count);
    }
}

/// Picks an item's candidates.
struct CandidateRule {
    CandidateOptions options;
    Groups<ClassId> mistaken_for;  // By answer: the true classes that most often lie behind it.
    std::vector<ClassId> common;

    /// Appends the candidates to `labels` in rising order. `known` may be no_class.
    template <class Scalar>
    void select(const DistributionView<Scalar>& prior, std::span<const Vote> votes, ClassId known,
                std::vector<ClassId>& labels, std::vector<Tally>& scratch) const {
        if (prior.classes() <= options.all_up_to) {
            for (std::size_t label = 0; label < prior.classes(); ++label) {
                labels.push_back(static_cast<ClassId>(label));
            }
            return;
        }
        const auto begin = static_cast<std::ptrdiff_t>(labels.size());
        const bool vague = take_leading(prior, labels, scratch) < 0.5;
        const auto add = [&](ClassId label) {
            const auto place = std::lower_bound(labels.begin() + begin, labels.end(), label);
            if (place == labels.end() || *place != label) {
                labels.insert(place, label);
            }
        };
        tally_votes(votes, scratch);
        keep_heaviest(scratch, options.voted);
        for (const Tally& voted : scratch) {
            add(voted.label);
            if (vague) {
                std::ranges::for_each(mistaken_for.find(index(voted.label)), add);
            }
        }
        if (prior.listed().empty()) {
            std::ranges::for_each(common, add);
        }
        if (known != no_class) {
            add(known);
        }
    }

private:
    /// Appends the classifier's leading classes in rising order, and returns their mass.
    template <class Scalar>
    double take_leading(const DistributionView<Scalar>& prior, std::vector<ClassId>& labels,
                        std::vector<Tally>& scratch) const {
        double mass = 0;
        const auto take = [&](const auto& entries) {
            for (const auto& entry : entries) {
                labels.push_back(entry.label);
                mass += entry.probability;
            }
        };
        if (prior.listed().size() <= options.classifier) {
            take(prior.listed());
            return mass;
        }
        scratch.clear();
        for (const auto& entry : prior.listed()) {
            scratch.push_back({entry.label, entry.probability});
        }
        keep_heaviest(scratch, options.classifier);
        std::sort(scratch.begin(), scratch.end(), by_label);
        take(scratch);
        return mass;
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
                emit(index(answer), Tally{quiz.true_class, quiz.weight / static_cast<double>(quiz.answer.size())});
            }
        }
        return;
    }
    const auto votes = table[static_cast<ItemId>(source)];
    if (std::ranges::all_of(votes, [&](const Vote& vote) { return vote.label == votes.front().label; })) {
        return;
    }
    std::vector<Tally> tallies;
    tally_votes(votes, tallies);
    const ClassId leader = std::ranges::min(tallies, likelier).label;
    for (const Tally& other : tallies) {
        if (other.label != leader) {
            emit(index(other.label), Tally{leader, 1});
            emit(index(leader), Tally{other.label, 1});
        }
    }
}

template <class Scalar>
CandidateRule make_candidate_rule(const Evidence<Scalar>& evidence, const VoteTable& votes,
                                  const CandidateOptions& options, const Parallel& parallel) {
    check_at_least("candidates.voted", options.voted, 1);
    check_at_least("candidates.classifier", options.classifier, 1);
    CandidateRule rule{options, {}, {}};
    if (evidence.classes() <= options.all_up_to) {
        return rule;
    }
    const auto mix_ups =
        group_by<Tally>(evidence.classes(), votes.items() + evidence.quiz_answers(), parallel,
                        [&](std::size_t source, const auto& emit) { emit_mix_ups(evidence, votes, source, emit); });
    rule.mistaken_for = build_groups<ClassId>(evidence.classes(), 256, parallel, [&](std::size_t answer, auto& out) {
        std::vector<Tally> tallies(mix_ups[answer].begin(), mix_ups[answer].end());
        merge_tallies(tallies);
        std::erase_if(tallies, [](const Tally& tally) { return tally.probability <= 1; });  // Once may be chance.
        keep_heaviest(tallies, options.confused);
        std::sort(tallies.begin(), tallies.end(), by_label);
        for (const Tally& tally : tallies) {
            out.push_back(tally.label);
        }
    });

    std::vector<Tally> totals(evidence.classes());
    for (std::size_t label = 0; label < totals.size(); ++label) {
        totals[label].label = static_cast<ClassId>(label);
    }
    for (const Vote& vote : votes.groups({}).values) {
        totals[index(vote.label)].probability += vote.weight;
    }
    std::erase_if(totals, [](const Tally& total) { return total.probability == 0; });
    keep_heaviest(totals, options.common);
    std::sort(totals.begin(), totals.end(), by_label);
    for (const Tally& total : totals) {
        rule.common.push_back(total.label);
    }
    return rule;
}

}  // namespace detail
}  // namespace crowdsage
