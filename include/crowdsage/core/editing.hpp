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
    /// The tree over the new classes, in which groups keep their ids. Evidence that has one needs it if `classes` is
    /// set.
    std::optional<Taxonomy> taxonomy{};
};

namespace detail {

/// Copies evidence into one that has its new sizes and taxonomy.
template <class Scalar>
struct EvidenceCopier {
    const Evidence<Scalar>& from;
    Evidence<Scalar> to;
    std::function<std::optional<ItemId>(ItemId)> item_id;
    std::function<std::optional<AnnotatorId>(ItemId, AnnotatorId)> voter_id;
    std::function<std::optional<AnnotatorId>(AnnotatorId)> annotator_id;
    ClassMap classes{};

    Evidence<Scalar> copy() && {
        const VoteTable table(from);
        for (std::uint32_t old = 0; old < from.items(); ++old) {
            if (const std::optional<ItemId> item = item_id(ItemId{old})) {
                copy_facts(ItemId{old}, *item);
                copy_votes(table, ItemId{old}, *item);
            }
        }
        for (std::size_t position = 0; position < from.quiz_answers(); ++position) {
            std::optional<QuizAnswer> quiz = classes.quiz(from.quiz_answer(position));
            if (const auto annotator = quiz ? annotator_id(quiz->annotator) : std::nullopt) {
                quiz->annotator = *annotator;
                to.add_quiz_answer(*quiz);
            }
        }
        return std::move(to);
    }

private:
    void copy_facts(ItemId old, ItemId item) {
        if (const auto prior = from.priors()[old]; !prior.listed().empty() && to.classes() > 0) {
            if (classes.empty()) {
                to.set_prior(item, prior);
            } else {
                to.set_prior(item, classes.scores(prior, to.classes()));
            }
            to.set_calibrated(item, from.calibrated(old));
        }
        if (const Taxon known = classes.taxon(from.known_taxon(old)); !known.empty()) {
            to.set_known_taxon(item, known);
            to.set_picked(item, from.picked(old));
        }
    }

    void copy_votes(const VoteTable& table, ItemId old, ItemId item) {
        const std::span<const Vote> votes = table[old];
        const std::vector<VoteContext> contexts = table.contexts(old);
        std::span<const GroupVote> group_votes = table.group_votes(old);
        for (std::size_t next = 0; next < votes.size() || !group_votes.empty();) {
            if (next == votes.size() || (!group_votes.empty() && group_votes[0].annotator < votes[next].annotator)) {
                const GroupVote& vote = std::exchange(group_votes, group_votes.subspan(1))[0];
                add_group_vote(item, voter_id(old, vote.annotator), vote);
                continue;
            }
            const std::size_t first = next;
            std::vector<ClassId> named;
            for (; next < votes.size() && votes[next].annotator == votes[first].annotator; ++next) {
                named.push_back(votes[next].label);
            }
            add_vote(item, voter_id(old, votes[first].annotator), classes.answer(named),
                     contexts.empty() ? VoteContext{} : contexts[first]);
        }
    }

    /// A denial ends if its taxon is dropped, or leaves the vote's group.
    void add_group_vote(ItemId item, std::optional<AnnotatorId> voter, const GroupVote& old) {
        const Taxon heir = classes.taxon(old.denied);
        const Taxon denied = old.group == no_group || to.taxonomy().contains(old.group, heir) ? heir : Taxon();
        if (voter && (old.group != no_group || !denied.empty())) {
            to.add_group_vote(item, {*voter, old.group, classes.taxon(old.shown).label(), old.exposed, denied});
        }
    }

    void add_vote(ItemId item, std::optional<AnnotatorId> voter, const Heirs& answer, const VoteContext& old) {
        const std::vector<ClassId> choices = classes.classes(old.choices);
        const VoteContext context{choices, classes.taxon(old.shown).label(), old.exposed};
        if (voter && answer.group != no_group) {
            to.add_vote(item, *voter, answer.group, context);
        } else if (voter && !answer.classes.empty()) {
            to.add_vote(item, *voter, answer.classes, context);
        }
    }
};

inline void check_length(std::string_view kind, std::size_t length, std::size_t count) {
    if (length != 0 && length != count) {
        fail("the remapping has ", length, " ", kind, " and the evidence ", count, "; it must have as many, or none");
    }
}

/// How many ids there are afterwards.
template <class Id>
[[nodiscard]] std::size_t count_ids(const std::vector<std::optional<Id>>& ids, std::size_t before) {
    check_length(plural_of(Id{}), ids.size(), before);
    std::size_t count = ids.empty() ? before : 0;
    for (const std::optional<Id>& id : ids) {
        count = id ? std::max(count, index(*id) + 1) : count;
    }
    return count;
}

}  // namespace detail

/// The evidence without what the filter refuses, under the same ids.
template <std::floating_point Scalar>
[[nodiscard]] Evidence<Scalar> filtered(const Evidence<Scalar>& evidence, const EvidenceFilter& keep) {
    const auto passes = [](const auto& test, auto... ids) { return !test || test(ids...); };
    const auto kept = [](auto id, bool stays) { return stays ? std::optional(id) : std::nullopt; };
    Evidence<Scalar> empty(evidence.sizes());
    empty.set_taxonomy(evidence.taxonomy());
    return detail::EvidenceCopier<Scalar>{
        evidence, std::move(empty), [&](ItemId item) { return kept(item, passes(keep.items, item)); },
        [&](ItemId item, AnnotatorId voter) {
            return kept(voter, passes(keep.annotators, voter) && passes(keep.votes, item, voter));
        },
        [&](AnnotatorId annotator) { return kept(annotator, passes(keep.annotators, annotator)); }}
        .copy();
}

/// The evidence under other ids. Its sizes are the least that hold them and the taxonomy.
template <std::floating_point Scalar>
[[nodiscard]] Evidence<Scalar> remapped(const Evidence<Scalar>& evidence, const Remapping& ids) {
    detail::check_length("classes", ids.classes.size(), evidence.classes());
    if (!ids.classes.empty() && !ids.taxonomy && !evidence.taxonomy().empty()) {
        detail::fail("the evidence has a taxonomy; a remapping of its classes must give the new one");
    }
    const Taxonomy tree = ids.taxonomy.value_or(ids.classes.empty() ? evidence.taxonomy() : Taxonomy());
    Sizes sizes{std::max(tree.classes(), ids.classes.empty() ? evidence.classes() : 0),
                detail::count_ids(ids.items, evidence.items()),
                detail::count_ids(ids.annotators, evidence.annotators())};
    detail::ClassMap classes;
    for (std::uint32_t old = 0; old < ids.classes.size(); ++old) {
        const Taxon heir = ids.classes[old];
        if (heir.is_group()) {
            detail::check_group("a class's new group", heir.group(), tree);
        }
        classes.entries[ClassId{old}] = {tree.classes_in(heir), heir.group()};
        sizes.classes = heir.is_class() ? std::max(sizes.classes, index(heir.label()) + 1) : sizes.classes;
    }
    Evidence<Scalar> empty(sizes);
    empty.set_taxonomy(tree);
    const auto new_id = [](const auto& list, auto id) { return list.empty() ? std::optional(id) : list[index(id)]; };
    return detail::EvidenceCopier<Scalar>{
        evidence,
        std::move(empty),
        [&](ItemId item) { return new_id(ids.items, item); },
        [&](ItemId /*item*/, AnnotatorId voter) { return new_id(ids.annotators, voter); },
        [&](AnnotatorId annotator) { return new_id(ids.annotators, annotator); },
        std::move(classes)}
        .copy();
}

}  // namespace crowdsage
