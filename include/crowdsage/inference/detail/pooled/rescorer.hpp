#pragma once

#include <algorithm>
#include <crowdsage/core/taxon_probability.hpp>
#include <crowdsage/inference/detail/pooled/lookup.hpp>
#include <crowdsage/inference/detail/pooled/report.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

// Checks one item that a caller hands to a fitted model, and scores it.

namespace crowdsage::detail::pooled {

/// A repeated vote is not new evidence, so no annotator's parts may weigh more than one vote.
inline void check_one_vote_each(std::span<const Vote> votes) {
    constexpr double one_with_rounding = 1.001;
    std::vector<Vote> sorted;
    const auto by_annotator = [](const Vote& a, const Vote& b) { return a.annotator < b.annotator; };
    if (!std::is_sorted(votes.begin(), votes.end(), by_annotator)) {
        sorted.assign(votes.begin(), votes.end());
        std::sort(sorted.begin(), sorted.end(), by_annotator);
        votes = sorted;
    }
    double weight = 0;
    for (std::size_t position = 0; position < votes.size(); ++position) {
        const bool same = position > 0 && votes[position].annotator == votes[position - 1].annotator;
        weight = votes[position].weight + (same ? weight : 0);
        if (weight > one_with_rounding) {
            fail("annotator ", votes[position].annotator, " has votes that weigh ", weight, "; each may have one vote");
        }
    }
}

/// Checks what a caller's item says of its taxonomy, which is set.
template <class Scalar>
void check_groups(const ItemEvidence<Scalar>& given) {
    check_taxonomy_fits(*given.taxonomy, given.prior.classes());
    if (given.known_group != no_group) {
        check_group("the known group", given.known_group, *given.taxonomy);
    }
    if (given.group_votes.empty()) {
        return;
    }
    std::vector<Vote> all(given.votes.begin(), given.votes.end());
    for (const GroupVote& vote : given.group_votes) {
        check_group("the vote's group", vote.group, *given.taxonomy);
        check_context({.shown = vote.shown}, {}, given.prior.classes());
        all.push_back({.annotator = vote.annotator});
    }
    check_one_vote_each(all);
}

template <class Scalar>
void check_votes(const ItemEvidence<Scalar>& given) {
    const std::size_t classes = given.prior.classes();
    for (const Vote& vote : given.votes) {
        check_id("the vote's label", vote.label, classes);
        check_positive("the vote's weight", vote.weight);
        check_probability("the vote's weight", vote.weight);
    }
    check_one_vote_each(given.votes);
    if (!given.contexts.empty() && given.contexts.size() != given.votes.size()) {
        fail("there are ", given.contexts.size(), " contexts for ", given.votes.size(),
             " votes; there must be one for each, or none");
    }
    for (std::size_t position = 0; position < given.contexts.size(); ++position) {
        check_context(given.contexts[position], {&given.votes[position].label, 1}, classes);
    }
}

/// A shard's model has the annotators' counts only for the votes that it was fitted on.
inline void check_votes_of_shard(const Model& model, ItemId item, const MergedVotes& given) {
    const auto was_cast = [&](const Vote& vote) {
        const auto earlier =
            std::ranges::equal_range(model.votes.find(index(item)), vote.annotator, {}, &Vote::annotator);
        return std::ranges::find(earlier, vote.label, &Vote::label) != earlier.end();
    };
    const auto named_a_group = [&](const GroupVote& vote) {
        return std::ranges::binary_search(model.group_votes.find(index(item)), vote.annotator, {},
                                          &GroupVote::annotator);
    };
    check_whole(!std::ranges::all_of(given.votes, was_cast) || !std::ranges::all_of(given.group_votes, named_a_group),
                "scoring a vote that the item did not have in the fit");
}

/// One item with its counts, and the scratch space to score it in.
template <class Scalar>
class Rescorer {
public:
    MergedVotes merged;
    Case<Scalar> entry;  // It has its votes in the order of `merged`.
    CaseScorer<Scalar> scorer;

    explicit Rescorer(const Model& model) : scorer(model) {}

    /// Checks an item and gathers its counts. The thread's next call overwrites the result.
    [[nodiscard]] static std::shared_ptr<Rescorer> gather(const PooledModel<Scalar>& model, ItemId item,
                                                          ItemEvidence<Scalar> given, ClassId known = no_class) {
        const Model& state = model.state({});
        check_range("the prior's number of classes", given.prior.classes(),
                    std::max<std::size_t>(state.crowd.classes.size(), 1), max_count);
        check_votes(given);
        given.taxonomy = given.taxonomy != nullptr ? given.taxonomy : &model.taxonomy();
        check_groups(given);

        std::shared_ptr<Rescorer> reused = of_this_thread(state);
        Rescorer& own = *reused;
        own.scorer.use(state);
        own.merged.merge(given.votes, given.contexts, state.accounts);
        own.merged.merge_groups(given.group_votes, state.accounts);
        if (state.sharded()) {
            check_votes_of_shard(state, item, own.merged);
        }
        given.votes = own.merged.votes;
        given.contexts = own.merged.contexts;
        given.group_votes = own.merged.group_votes;
        model.lookup({}).gather(index(item), given, known, own.entry, own.tallies_);
        return reused;
    }

    /// The probabilities that users see.
    [[nodiscard]] Distribution<Scalar> reported(const PooledParameters& parameters) {
        auto& scored = scorer.score(entry, parameters, Purpose::report);
        report(scored, parameters, entry.caution);
        scorer.division().condition(scored.weights);
        std::vector<ClassProbability<Scalar>> listed(entry.labels.size());
        for (std::size_t slot = 0; slot < listed.size(); ++slot) {
            listed[slot] = {entry.labels[slot], static_cast<Scalar>(scored.weights[slot])};
        }
        std::vector<GroupRest<Scalar>> rests;
        if (scored.lumps != nullptr) {
            append_group_rests(*scored.lumps, scored.weights, rests);
        }
        return {Unchecked{}, entry.prior.classes(), std::move(listed), static_cast<Scalar>(scored.rest()),
                std::move(rests)};
    }

private:
    /// A score takes some twenty arrays, and allocating them would be a large part of a vote's time. A host's own
    /// destructors can still call after the thread's have run.
    [[nodiscard]] static std::shared_ptr<Rescorer> of_this_thread(const Model& model) {
        thread_local bool ended = false;
        if (ended) {
            return std::make_shared<Rescorer>(model);
        }
        const auto end = [](Rescorer* last) {
            ended = true;
            std::default_delete<Rescorer>()(last);
        };
        thread_local const std::shared_ptr<Rescorer> kept(std::make_unique<Rescorer>(model).release(), end);
        return kept;
    }

    std::vector<ClassTally> tallies_;
};

}  // namespace crowdsage::detail::pooled
