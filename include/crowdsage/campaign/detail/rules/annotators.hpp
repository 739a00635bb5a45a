#pragma once

// Adding an annotator, banning them, lifting the ban, and erasing them.

#include <algorithm>
#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/applying.hpp>
#include <crowdsage/campaign/detail/rules/items.hpp>
#include <crowdsage/campaign/detail/rules/training.hpp>
#include <crowdsage/campaign/detail/rules/voting.hpp>
#include <cstddef>
#include <vector>

namespace crowdsage {
namespace detail {

/// Takes all of an annotator's votes, quiz answers, tasks and sessions out of the campaign, and returns the first two.
template <class Scalar>
SetAside take_contributions(ItemUpdater<Scalar>& updater, AnnotatorId annotator) {
    const CampaignState<Scalar>& state = updater.state();
    Journal<Scalar>& journal = updater.journal();
    SetAside taken;
    while (!state[annotator].leases.empty()) {
        journal.put(LapseLease{state[annotator].leases.back().item, annotator});
    }
    end_session(journal, annotator, SessionKind::training);
    end_session(journal, annotator, SessionKind::retraining);
    std::vector<ItemId> touched = state[annotator].seen.to_vector();
    std::erase_if(touched, [&](ItemId item) { return state.votes(item).of(annotator).empty(); });
    for (const ItemId item : touched) {
        taken.votes[item] = updater.take_vote(item, annotator);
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

[[nodiscard]] inline std::vector<ItemId> items_of(const SetAside& taken) {
    std::vector<ItemId> items(taken.votes.size());
    std::ranges::transform(taken.votes, items.begin(), [](const auto& entry) { return entry.first; });
    return items;
}

}  // namespace detail

template <std::floating_point Scalar>
AnnotatorId Campaign<Scalar>::add_annotator(Expertise expertise) {
    static_cast<void>(success_threshold(expertise, 0));  // Refuses a value that is none of the three.
    const auto id = static_cast<AnnotatorId>(sizes().annotators);
    detail::put_growth(*journal_, {.annotators = 1});
    journal_->put(detail::SetAnnotator{id, expertise, 0});
    journal_->commit();
    return id;
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::ban(AnnotatorId annotator, double now) {
    detail::check_time("now", now);
    if (!state().active(annotator)) {
        return {};
    }
    detail::ItemUpdater updater(*journal_, now);
    const detail::SetAside taken = detail::take_contributions(updater, annotator);
    updater.rescore(detail::items_of(taken), detail::Hysteresis::off);
    journal_->put(detail::SetAccount{annotator, AccountStatus::banned});
    for (const auto& entry : taken.votes) {
        journal_->put(detail::SetVoteAside{entry.second});
    }
    journal_->put(detail::SetQuizAnswersAside{annotator, taken.quiz_answers});
    if (!taken.votes.empty() || !taken.quiz_answers.empty()) {
        detail::invalidate_fits(*journal_);
    }
    return updater.commit();
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::lift_ban(AnnotatorId annotator, double now) {
    detail::check_time("now", now);
    if (state()[annotator].status == AccountStatus::erased) {
        detail::fail("annotator ", annotator, " has been erased; add a new one");
    }
    if (state().active(annotator)) {
        return {};
    }
    const detail::SetAside taken = state().set_aside.at(annotator);
    journal_->put(detail::SetAccount{annotator, AccountStatus::active});
    for (const QuizAnswer& quiz : taken.quiz_answers) {
        journal_->put(detail::AddQuizAnswer{quiz});
    }
    detail::ItemUpdater updater(*journal_, now);
    std::vector<ItemId> touched;
    for (const auto& entry : taken.votes) {
        detail::put_late_vote(updater, entry.second, touched);
    }
    updater.rescore(touched, detail::Hysteresis::on);
    if (!taken.votes.empty() || !taken.quiz_answers.empty()) {
        detail::invalidate_fits(*journal_);
    }
    return updater.commit();
}

// The model holds every vote and quiz answer, so it has to give up this annotator's before the call ends.
template <std::floating_point Scalar>
Update Campaign<Scalar>::erase_annotator(AnnotatorId annotator, double now) {
    using detail::pooled::SharedModel;
    detail::check_time("now", now);
    if (state()[annotator].status == AccountStatus::erased) {
        return {};
    }
    detail::ItemUpdater updater(*journal_, now);
    const std::vector<ItemId> touched = detail::items_of(detail::take_contributions(updater, annotator));
    journal_->put(detail::SetAccount{annotator, AccountStatus::erased});
    journal_->put(detail::InvalidateFits{state().number + 1, /*erasing=*/true});
    if (model() && !SharedModel::of(*model()).takes_patches(taxonomy())) {
        detail::refit_within(updater, 1, touched);
        return updater.commit();
    }
    updater.rescore(touched, detail::Hysteresis::off);
    if (model()) {
        // The model may also have votes that were withdrawn since its fit.
        std::vector<ItemId> voted = detail::sorted_changed_items(state());
        std::erase_if(voted, [&](ItemId id) { return !SharedModel::of(*model()).has_vote(id, annotator); });
        const auto update = detail::pooled::update(
            *model(), {sizes(), detail::excerpt_of(state(), voted), {}, {annotator}}, Parallel());
        journal_->put(detail::PatchModel{state().model_age, detail::pooled::save(update.patch)}, update.model);
    }
    return updater.commit();
}

}  // namespace crowdsage
