#pragma once

// Copies of an Evidence with parts left out, or under other ids.

#include <algorithm>
#include <concepts>
#include <crowdsage/core/detail/class_map.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace crowdsage {

/// What filtered() keeps. An empty function keeps everything.
struct EvidenceFilter {
    /// Whether to keep an item. Any other loses its votes, probabilities and known label.
    std::function<bool(ItemId item)> items{};
    /// Whether to keep an annotator. Anyone else loses their votes and quiz answers.
    std::function<bool(AnnotatorId annotator)> annotators{};
    /// Whether to keep one annotator's vote on one item. Both must pass the other two tests as well.
    std::function<bool(ItemId item, AnnotatorId annotator)> votes{};
};

/// The ids that remapped() gives. Each list is by old id, and an empty one leaves its ids as they are.
struct Remapping {
    /// A class for several old ones merges them. A group splits the old class: votes and known labels come to name the
    /// group, its classes share the classifier's score, and quiz questions on the old class go. No taxon drops it.
    std::vector<Taxon> classes{};
    /// std::nullopt drops one. Of the votes, probabilities or labels that come to clash, the highest old id's stand.
    std::vector<std::optional<ItemId>> items{};
    /// std::nullopt drops one, with their votes and quiz answers. One id for several old ones merges them.
    std::vector<std::optional<AnnotatorId>> annotators{};
    /// The tree over the new classes, in which groups keep their ids. Needed if `classes` is set and there was a tree.
    std::optional<Taxonomy> taxonomy{};
};

namespace detail {

inline void check_length(std::string_view kind, std::size_t length, std::size_t count) {
    if (length != 0 && length != count) {
        fail("the remapping has ", length, " ", kind, " and the evidence ", count, "; it must have as many, or none");
    }
}

/// How many ids of one kind there are after a remapping.
template <class Id>
[[nodiscard]] std::size_t count_ids(const std::vector<std::optional<Id>>& ids, std::size_t before) {
    check_length(plural_of<Id>, ids.size(), before);
    if (ids.empty()) {
        return before;
    }
    const std::optional<Id> highest = std::ranges::max(ids);
    return highest ? index(*highest) + 1 : 0;
}

/// Copies what a filter keeps of some evidence, under new ids. All arguments are borrowed.
template <class Scalar>
class EvidenceCopier {
public:
    EvidenceCopier(const Evidence<Scalar>& from, const EvidenceFilter& keep, const Remapping& ids)
        : from_(from), keep_(keep), ids_(ids) {}

    Evidence<Scalar> copy() && {
        set_sizes_and_taxonomy();
        const VoteTable table(from_);
        for (std::uint32_t old = 0; old < from_.items(); ++old) {
            if (const std::optional<ItemId> item = new_id(ItemId{old}, ids_.items, keep_.items)) {
                copy_prior_and_label(ItemId{old}, *item);
                copy_votes(table, ItemId{old}, *item);
            }
        }
        for (std::size_t position = 0; position < from_.quiz_answers(); ++position) {
            std::optional<QuizAnswer> quiz = classes_.quiz(from_.quiz_answer(position));
            if (const auto annotator =
                    quiz ? new_id(quiz->annotator, ids_.annotators, keep_.annotators) : std::nullopt) {
                quiz->annotator = *annotator;
                to_.add_quiz_answer(*quiz);
            }
        }
        return std::move(to_);
    }

private:
    template <class Id>
    static std::optional<Id> new_id(Id old, const std::vector<std::optional<Id>>& ids, const auto& keeps) {
        if (keeps && !keeps(old)) {
            return std::nullopt;
        }
        return ids.empty() ? old : ids[index(old)];
    }

    [[nodiscard]] std::optional<AnnotatorId> new_voter(ItemId old, AnnotatorId voter) const {
        const std::optional<AnnotatorId> id = new_id(voter, ids_.annotators, keep_.annotators);
        return id && (!keep_.votes || keep_.votes(old, voter)) ? id : std::nullopt;
    }

    void set_sizes_and_taxonomy() {
        check_length("classes", ids_.classes.size(), from_.classes());
        if (!ids_.classes.empty() && !ids_.taxonomy && !from_.taxonomy().empty()) {
            fail("the evidence has a taxonomy; a remapping of its classes must give the new one");
        }
        const Taxonomy tree = ids_.taxonomy.value_or(ids_.classes.empty() ? from_.taxonomy() : Taxonomy());
        Sizes sizes{std::max(tree.classes(), ids_.classes.empty() ? from_.classes() : 0),
                    count_ids(ids_.items, from_.items()), count_ids(ids_.annotators, from_.annotators())};
        for (std::uint32_t old = 0; old < ids_.classes.size(); ++old) {
            const Taxon heir = ids_.classes[old];
            if (heir.is_group()) {
                check_group("a class's new group", heir.group(), tree);
            } else if (heir.is_class()) {
                sizes.classes = std::max(sizes.classes, index(heir.label()) + 1);
            }
            classes_.entries[ClassId{old}] = {tree.classes_in(heir), heir.group()};
        }
        to_.grow(sizes);
        to_.set_taxonomy(tree);
    }

    void copy_prior_and_label(ItemId old, ItemId item) {
        if (const auto prior = from_.priors()[old]; !prior.listed().empty() && to_.classes() > 0) {
            if (classes_.empty()) {
                to_.set_prior(item, prior);
            } else {
                to_.set_prior(item, classes_.scores(prior, to_.classes()));
            }
            to_.set_calibrated(item, from_.calibrated(old));
        }
        if (const Taxon known = classes_.taxon(from_.known_taxon(old)); !known.empty()) {
            to_.set_known_taxon(item, known);
            to_.set_picked(item, from_.picked(old));
        }
    }

    /// Goes through the votes for classes and for groups together, by rising annotator, so that the highest id stands.
    void copy_votes(const VoteTable& table, ItemId old, ItemId item) {
        const std::span<const Vote> votes = table[old];
        const std::vector<VoteContext> contexts = table.contexts(old);
        std::span<const GroupVote> group_votes = table.group_votes(old);
        for (std::size_t next = 0; next < votes.size() || !group_votes.empty();) {
            if (next == votes.size() || (!group_votes.empty() && group_votes[0].annotator < votes[next].annotator)) {
                add_group_vote(item, new_voter(old, group_votes[0].annotator), group_votes[0]);
                group_votes = group_votes.subspan(1);
                continue;
            }
            const std::size_t first = next;
            std::vector<ClassId> named;
            for (; next < votes.size() && votes[next].annotator == votes[first].annotator; ++next) {
                named.push_back(votes[next].label);
            }
            add_vote(item, new_voter(old, votes[first].annotator), classes_.answer(named),
                     contexts.empty() ? VoteContext{} : contexts[first]);
        }
    }

    /// A denial ends if its taxon is dropped, or leaves the vote's group.
    void add_group_vote(ItemId item, std::optional<AnnotatorId> voter, const GroupVote& old) {
        const Taxon heir = classes_.taxon(old.denied);
        const Taxon denied = old.group == no_group || to_.taxonomy().contains(old.group, heir) ? heir : Taxon();
        if (voter && (old.group != no_group || !denied.empty())) {
            to_.add_group_vote(item, {*voter, old.group, classes_.taxon(old.shown).label(), old.exposed, denied});
        }
    }

    void add_vote(ItemId item, std::optional<AnnotatorId> voter, const Replacement& answer, const VoteContext& old) {
        const std::vector<ClassId> choices = classes_.classes(old.choices);
        const VoteContext context{choices, classes_.taxon(old.shown).label(), old.exposed};
        if (voter && answer.group != no_group) {
            to_.add_vote(item, *voter, answer.group, context);
        } else if (voter && !answer.classes.empty()) {
            to_.add_vote(item, *voter, answer.classes, context);
        }
    }

    const Evidence<Scalar>& from_;
    const EvidenceFilter& keep_;
    const Remapping& ids_;
    ClassMap classes_;
    Evidence<Scalar> to_;
};

}  // namespace detail

/// The evidence without what the filter refuses, under the same ids.
template <std::floating_point Scalar>
[[nodiscard]] Evidence<Scalar> filtered(const Evidence<Scalar>& evidence, const EvidenceFilter& keep) {
    return detail::EvidenceCopier<Scalar>(evidence, keep, {}).copy();
}

/// The evidence under other ids. Its sizes are the least that hold those ids and the taxonomy.
template <std::floating_point Scalar>
[[nodiscard]] Evidence<Scalar> remapped(const Evidence<Scalar>& evidence, const Remapping& ids) {
    return detail::EvidenceCopier<Scalar>(evidence, {}, ids).copy();
}

}  // namespace crowdsage
