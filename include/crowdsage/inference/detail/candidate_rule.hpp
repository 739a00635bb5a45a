#pragma once

#include <algorithm>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <crowdsage/inference/candidates.hpp>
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
    Groups<ClassId> common_in{};   // By group of the taxonomy: its most voted classes.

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

}  // namespace crowdsage::detail
