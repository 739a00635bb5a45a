#pragma once

// One row of a list of votes, for adding many at once.

#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <cstddef>
#include <span>

namespace crowdsage {

/// A whole vote, whose lists are borrowed.
struct VoteEntry {
    ItemId item{};                          ///< The item that was voted on.
    AnnotatorId annotator{};                ///< The voter.
    Taxon answer{};                         ///< The class or the group that the vote names; no taxon if it hesitates.
    double time = 0;                        ///< When the vote was cast. Only a Campaign reads the time.
    VoteContext context{};                  ///< What the voter saw. A vote for a group keeps no `choices`.
    std::span<const ClassId> hesitation{};  ///< The classes that a hesitant vote names.
};

namespace detail {

inline void check_group_vote(const GroupVote& vote, std::size_t classes, const Taxonomy& taxonomy) {
    check_context({.shown = vote.shown}, {}, classes);
    if (vote.group != no_group || vote.denied.empty()) {
        check_group("the answer's group", vote.group, taxonomy);
    }
    if (vote.denied.is_class()) {
        check_id("the denied class", vote.denied.label(), classes);
    }
    check_optional_group("the denied group", vote.denied.group(), taxonomy);
    if (!vote.denied.empty() && vote.group != no_group && !taxonomy.contains(vote.group, vote.denied)) {
        fail("the vote denies ", name_of(vote.denied), ", which is not in its group ", vote.group);
    }
}

inline void check_vote(const VoteEntry& vote, const Sizes& sizes, const Taxonomy& taxonomy) {
    check_id("item", vote.item, sizes.items);
    check_id("annotator", vote.annotator, sizes.annotators);
    if (!vote.answer.empty() && !vote.hesitation.empty()) {
        fail("it has an answer and hesitation; it must have one of the two");
    }
    const ClassId label = vote.answer.label();
    const std::span<const ClassId> classes = vote.answer.is_class() ? std::span(&label, 1) : vote.hesitation;
    if (vote.answer.is_group()) {
        check_group("the answer's group", vote.answer.group(), taxonomy);
    } else {
        check_answer(classes, sizes.classes);
    }
    check_context(vote.context, classes, sizes.classes);
}

/// Calls check(vote) for each, and names the position of the one that it refuses.
void check_each(std::span<const VoteEntry> votes, const auto& check) {
    std::size_t position = 0;
    try {
        for (; position < votes.size(); ++position) {
            check(votes[position]);
        }
    } catch (const InvalidArgument& error) {
        fail("vote ", position, ": ", error.what());
    }
}

}  // namespace detail
}  // namespace crowdsage
