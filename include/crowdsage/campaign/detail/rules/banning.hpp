#pragma once

// Banning an annotator, lifting the ban, and erasing them.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/applying.hpp>
#include <crowdsage/campaign/detail/rules/coaching.hpp>
#include <crowdsage/campaign/detail/rules/importing.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <cstddef>
#include <vector>

namespace crowdsage::detail {

/// Takes all of an annotator's votes, quiz answers, tasks and sessions out of the campaign, and returns the first two.
template <class Scalar>
Held take_contributions(Settling<Scalar>& settling, AnnotatorId annotator) {
    const CampaignState<Scalar>& state = settling.state();
    Journal<Scalar>& journal = settling.journal();
    Held taken;
    while (!state[annotator].leases.empty()) {
        journal.put(LapseLease{state[annotator].leases.back().item, annotator});
    }
    end_session(journal, annotator, SessionKind::training);
    end_session(journal, annotator, SessionKind::retraining);
    std::vector<ItemId> touched = state[annotator].seen.to_vector();
    std::erase_if(touched, [&](ItemId item) { return state.vote(item, annotator).empty(); });
    for (const ItemId item : touched) {
        taken.votes[item] = settling.take_vote(item, annotator);
    }
    RemoveQuizAnswers removal;
    for (std::size_t position = 0; removal.positions.size() < state[annotator].quiz_answers; ++position) {
        if (const QuizAnswerView quiz = state.evidence.quiz_answer(position); quiz.annotator == annotator) {
            removal.positions.push_back(position);
            taken.quiz_answers.push_back(owned(quiz));
        }
    }
    if (!removal.positions.empty()) {
        journal.put(removal);
    }
    return taken;
}

[[nodiscard]] inline std::vector<ItemId> items_of(const Held& held) {
    std::vector<ItemId> items(held.votes.size());
    std::ranges::transform(held.votes, items.begin(), [](const auto& entry) { return entry.first; });
    return items;
}

template <class Scalar>
Update ban(Journal<Scalar>& journal, AnnotatorId annotator, double now) {
    check_time("now", now);
    if (!journal.state().active(annotator)) {
        return {};
    }
    Settling settling(journal, now);
    const Held taken = take_contributions(settling, annotator);
    settling.rescore(items_of(taken), Memory::dropped);
    journal.put(SetAccount{annotator, AccountStatus::banned});
    for (const auto& entry : taken.votes) {
        journal.put(HoldVote{entry.second});
    }
    journal.put(HoldQuizAnswers{annotator, taken.quiz_answers});
    if (!taken.votes.empty() || !taken.quiz_answers.empty()) {
        put_revision(journal);
    }
    return settling.commit();
}

template <class Scalar>
Update lift_ban(Journal<Scalar>& journal, AnnotatorId annotator, double now) {
    const CampaignState<Scalar>& state = journal.state();
    check_time("now", now);
    if (state[annotator].status == AccountStatus::erased) {
        fail("annotator ", annotator, " has been erased; add a new one");
    }
    if (state.active(annotator)) {
        return {};
    }
    const Held held = state.held.at(annotator);
    journal.put(SetAccount{annotator, AccountStatus::active});
    for (const QuizAnswer& quiz : held.quiz_answers) {
        journal.put(AddQuizAnswer{quiz});
    }
    Settling settling(journal, now);
    std::vector<ItemId> touched;
    for (const auto& entry : held.votes) {
        put_late_vote(settling, entry.second, touched);
    }
    settling.rescore(touched, Memory::kept);
    if (!held.votes.empty() || !held.quiz_answers.empty()) {
        put_revision(journal);
    }
    return settling.commit();
}

/// The model holds every vote and quiz answer, so it has to give theirs up before the call ends.
template <class Scalar>
Update erase_annotator(Journal<Scalar>& journal, AnnotatorId annotator, double now) {
    const CampaignState<Scalar>& state = journal.state();
    check_time("now", now);
    if (state[annotator].status == AccountStatus::erased) {
        return {};
    }
    Settling settling(journal, now);
    const bool patches = state.model && state.model->takes_patches(Unchecked{}, state.taxonomy());
    const std::vector<ItemId> touched = items_of(take_contributions(settling, annotator));
    journal.put(SetAccount{annotator, AccountStatus::erased});
    journal.put(Revise{state.number + 1, /*erasing=*/true});
    if (state.model && !patches) {
        refit_within(settling, 1, touched);
        return settling.commit();
    }
    settling.rescore(touched, Memory::dropped);
    if (patches) {
        std::vector<ItemId> held = changed_items(state);  // The model may also have votes that were withdrawn since.
        std::erase_if(held, [&](ItemId item) { return !state.model->has_vote(Unchecked{}, item, annotator); });
        const pooled::Changes<Scalar> changes{state.evidence.sizes(), excerpt_of(state, held), {}, {annotator}};
        const pooled::Patch patch = make_patch(*state.model, changes, Parallel());
        journal.put(PatchModel{state.model_age, save(patch)}, state.model->patched(Unchecked{}, {&patch, 1}));
    }
    return settling.commit();
}

}  // namespace crowdsage::detail
