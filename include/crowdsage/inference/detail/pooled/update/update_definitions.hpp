#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/pooled/guesser.hpp>
#include <crowdsage/inference/detail/pooled/model_definitions.hpp>
#include <crowdsage/inference/detail/pooled/taxa/outcome.hpp>
#include <crowdsage/inference/detail/pooled/update/update.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// The definitions for update.hpp. Start reading at update().

namespace crowdsage::detail::pooled {

/// An annotator's other items are scored again whenever their answers have grown by this factor. That costs about
/// five scores for each vote, however many votes they have.
inline constexpr double rescoring_growth = 1.25;

/// Calls visit(position, given) for each of the items, on all threads.
template <class Scalar, class Visit>
void for_item_evidence(const Evidence<Scalar>& evidence, std::span<const ItemId> items, const Parallel& parallel,
                       const Visit& visit) {
    std::vector<bool> wanted(evidence.items());
    for (const ItemId item : items) {
        wanted[index(item)] = true;
    }
    const VoteTable table(Unchecked{}, evidence, parallel, [&](ItemId item) { return wanted[index(item)]; });
    parallel.for_ranges(items.size(), case_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        for (std::size_t position = begin; position < end; ++position) {
            const ItemId item = items[position];
            const std::vector<VoteContext> contexts = table.contexts(item);
            visit(position, ItemEvidence<Scalar>{evidence.priors()[item], table[item], contexts,
                                                 table.group_votes(item), evidence.known_taxon(item).group(),
                                                 &evidence.taxonomy(), evidence.calibrated(item)});
        }
    });
}

/// As judge_witnesses() would judge it.
[[nodiscard]] inline Witness judge_witness(const VoteCounts& vote, double predicted, bool checked,
                                           const PooledParameters& parameters) {
    const Origin& origin = vote.origin;
    Witness witness{0, 1, origin.prompt, origin.repeats};
    const double rate = origin.prompt != Prompt::none ? origin.echoes.rate(parameters.*echo_odds(origin.prompt)) : 0;
    if (checked && witness.repeats) {
        witness.echo = static_cast<float>(echo_probability(rate, predicted));
    }
    if (checked && vote.weight == 1) {
        witness.ratio = static_cast<float>(habit_ratio(rate, witness.repeats, origin.by_habit, predicted));
    }
    return witness;
}

/// What one iteration of a fit would make of the item, given the model's counts of all others.
template <class Scalar>
[[nodiscard]] ItemPatch patch_item(const PooledModel<Scalar>& model, ItemId item, const ItemEvidence<Scalar>& given,
                                   ClassId known) {
    const Model& old = model.state({});
    const auto rescorer = Rescorer<Scalar>::gather(model, item, given, known);
    const MergedVotes& merged = rescorer->merged;
    const Case<Scalar>& entry = rescorer->entry;
    CaseScorer<Scalar>& scorer = rescorer->scorer;
    ScoredItem<Scalar>& scored = scorer.score(entry, old.parameters, Purpose::beliefs);
    scored.believe(known, Dependence::believed(old.parameters));
    scored.predict_votes(known);

    const ItemFacts facts = ItemFacts::of(given.prior, known, given.calibrated);
    ItemPatch patch{item, facts, merged.votes, {}, {}, merged.group_votes, {}, {}};
    const bool informed = facts.informed(patch.votes);
    if (informed) {
        Guesser<Scalar> guesser;
        const auto guess = guesser(old, facts, given.prior, patch.votes, entry.labels);
        for (std::size_t slot = 0; slot < entry.labels.size(); ++slot) {
            patch.shares.push_back(convert<float>(
                Share<Scalar>{entry.labels[slot], scored.belief(slot), guess[slot], scorer.tempered()[slot]}));
        }
    }
    for (std::size_t vote = 0; vote < patch.votes.size(); ++vote) {
        const bool exposed = !merged.contexts.empty() && merged.contexts[vote].exposed;
        patch.witnesses.push_back(exposed ? Witness::exposed()
                                          : judge_witness(entry.votes[vote], scored.votes[vote].predicted(),
                                                          facts.checks(patch.votes), old.parameters));
    }
    const bool checks_groups = facts.checks_groups(patch.votes, patch.group_votes.size(), given.known_group);
    for (std::size_t vote = 0; vote < patch.group_votes.size(); ++vote) {
        patch.group_outcomes.push_back(
            checks_groups
                ? outcome_of(patch.group_votes[vote], scored, patch.votes.size() + vote, entry.group_votes[vote].factor)
                : GroupRecord<float>{});
    }
    const std::size_t id = index(item);
    const ClassId was_under = id < old.facts.size() ? old.facts[id].checked_top(old.votes[id]) : no_class;
    if (was_under != facts.checked_top(patch.votes)) {
        for (const auto& [label, score] : given.prior.listed()) {
            patch.scores.push_back({label, static_cast<float>(score)});
        }
    }
    return patch;
}

template <class Scalar>
Patch make_patch(const PooledModel<Scalar>& model, const Evidence<Scalar>& evidence, const Changes& changes,
                 const Parallel& parallel) {
    const Model& old = model.state({});
    Patch patch{evidence.items(), evidence.annotators(), {}, {}, changes.forgotten};
    std::vector<std::optional<ItemPatch>> found(changes.items.size());
    for_item_evidence(evidence, changes.items, parallel, [&](std::size_t position, const ItemEvidence<Scalar>& given) {
        const ItemId item = changes.items[position];
        const ClassId known = evidence.known_taxon(item).label();
        const std::size_t id = index(item);
        const bool counted =
            id < old.facts.size() && (old.facts[id].informed(old.votes[id]) || !old.group_votes.find(id).empty());
        if (counted || known != no_class || !given.votes.empty() || !given.group_votes.empty()) {
            found[position] = patch_item(model, item, given, known);
        }
    });
    for (std::optional<ItemPatch>& each : found) {
        if (each) {
            patch.changed.push_back(std::move(*each));
        }
    }
    for (std::size_t position = changes.first_quiz_answer; position < evidence.quiz_answers(); ++position) {
        const QuizAnswerView quiz = evidence.quiz_answer(position);
        for (const ClassId answer : quiz.answer) {
            patch.quizzes.push_back(
                {quiz.annotator, {answer, quiz.true_class, quiz.weight / static_cast<double>(quiz.answer.size())}});
        }
    }
    return patch;
}

/// The patch's items, and those of the annotators about whom it says much that is new.
template <class Scalar>
[[nodiscard]] std::vector<ItemId> items_to_rescore(const PooledModel<Scalar>& before, const Update<Scalar>& made,
                                                   std::span<const ItemId> also_scored) {
    const Model& model = made.model.state({});
    const auto step = [](double answers) { return std::floor(std::log1p(answers) / std::log(rescoring_growth)); };
    std::vector<bool> grown(model.shortcuts.size());
    const auto note = [&](const auto& answer) {
        grown[index(answer.annotator)] =
            step(before.lookup({}).answers(answer.annotator)) != step(made.model.lookup({}).answers(answer.annotator));
    };
    std::vector<bool> patched(model.facts.size());
    for (const ItemPatch& item : made.patch.changed) {
        patched[index(item.item)] = true;
        std::ranges::for_each(item.votes, note);
    }
    std::ranges::for_each(made.patch.quizzes, note);
    for (const ItemId item : also_scored) {
        patched[index(item)] = true;
    }
    const auto has_grown = [&](const auto& vote) { return grown[index(vote.annotator)]; };
    std::vector<ItemId> items;
    for (std::uint32_t item = 0; item < model.facts.size(); ++item) {
        if ((patched[item] || std::ranges::any_of(model.votes[item], has_grown) ||
             std::ranges::any_of(model.group_votes.find(item), has_grown)) &&
            model.facts[item].known == no_class) {
            items.push_back(ItemId{item});
        }
    }
    return items;
}

template <class Scalar>
Update<Scalar> update(const PooledModel<Scalar>& model, const Evidence<Scalar>& evidence, const Changes& changes,
                      const Parallel& parallel) {
    Update<Scalar> made{make_patch(model, evidence, changes, parallel), model, {}, {}};
    made.model = model.patched({}, {&made.patch, 1}, parallel);
    made.items = items_to_rescore(model, made, changes.also_scored);
    made.posteriors.resize(made.items.size());
    for_item_evidence(evidence, made.items, parallel, [&](std::size_t position, const ItemEvidence<Scalar>& given) {
        made.posteriors[position] = made.model.rescore(made.items[position], given);
    });
    return made;
}

}  // namespace crowdsage::detail::pooled
