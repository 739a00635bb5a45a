#pragma once

// Taking votes, items and examples out of a campaign.

#include <algorithm>
#include <array>
#include <crowdsage/campaign/detail/rules/coaching.hpp>
#include <crowdsage/campaign/detail/rules/experts.hpp>
#include <crowdsage/campaign/detail/rules/learning.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <span>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
Update withdraw_vote(Journal<Scalar>& journal, ItemId item, AnnotatorId annotator, double now) {
    const CampaignState<Scalar>& state = journal.state();
    check_id("annotator", annotator, state.annotators.size());
    check_time("now", now);
    if (state.vote(item, annotator).empty()) {
        if (const auto held = state.held.find(annotator);
            held != state.held.end() && held->second.votes.contains(item)) {
            journal.put(RemoveVote{item, annotator});
            journal.commit();
        }
        return {};
    }
    Settling settling(journal, now);
    settling.take_vote(item, annotator);
    settling.rescore(std::array{item}, Memory::dropped);
    return settling.commit();
}

template <class Scalar>
Update remove_item(Journal<Scalar>& journal, ItemId item, double now) {
    const CampaignState<Scalar>& state = journal.state();
    check_time("now", now);
    if (state.removed(item)) {
        return {};
    }
    Settling settling(journal, now);
    settling.take_votes(item, [](AnnotatorId /*voter*/) { return true; });
    for (const auto& [annotator, held] : state.held) {
        if (held.votes.contains(item)) {
            journal.put(RemoveVote{item, annotator});
        }
    }
    keep_verdict(journal, item);
    if (state.evidence.known_taxon(item).is_group()) {
        journal.put(SetKnownGroup{item, no_group});
    }
    journal.put(SetPriority{item, 0});
    put_features(journal, item, {});
    journal.put(SetPrior<Scalar>{{item}});
    journal.put(SetPosterior<Scalar>{{item}});
    settling.move(item, {.status = ItemStatus::removed});
    return settling.commit();
}

/// Puts the removal of those of the examples that the class has, and ends the sessions that have yet to show one.
template <class Scalar>
void put_removed_examples(Journal<Scalar>& journal, ClassId label, std::span<const ExampleId> examples) {
    const std::span<const ExampleId> held = journal.state().examples[label];
    RemoveExamples change{label, {examples.begin(), examples.end()}};
    std::erase_if(change.examples, [held](ExampleId example) { return !std::ranges::binary_search(held, example); });
    std::sort(change.examples.begin(), change.examples.end());
    if (change.examples.empty()) {
        return;
    }
    journal.put(change);
    end_sessions(journal, [&](const SessionQuiz& /*quiz*/, const Question& question) {
        return question.true_class == label && std::ranges::binary_search(change.examples, question.example);
    });
}

}  // namespace crowdsage::detail
