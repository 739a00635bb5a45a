#pragma once

// Writes a snapshot. It is the changes that build its state from nothing, so one reader serves it and the log.

#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <crowdsage/campaign/detail/storage/framing.hpp>
#include <crowdsage/campaign/record.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
void save_item(ByteWriter& out, const CampaignState<Scalar>& state, ItemId id) {
    const ItemState& item = state[id];
    write_change(out, SetPrior<Scalar>{item_distribution(id, state.evidence.priors()[id])});
    write_change(out, SetPosterior<Scalar>{item_distribution(id, state.posterior[id])});
    write_change(out, SetStanding{id, item.standing});
    state.vote_store.for_each(id, item, [&](std::span<const Vote> vote, double time) {
        const AnnotatorId voter = vote.front().annotator;
        const Told* told = state.told(id, voter);
        const SetVote change{id, voter, labels_of(vote), time, told != nullptr ? *told : Told{}};
        if (const VoteContext context = state.context(id, voter); context.empty()) {
            write_change(out, change);
        } else {
            write_change(out, SetVoteInContext{change, owned(context)});
        }
    });
}

inline void save_session(ByteWriter& out, AnnotatorId annotator, SessionKind kind,
                         const AnnotatorState& annotator_state) {
    const SessionState& session = session_of(annotator_state, kind);
    if (session.number > 0) {
        write_change(out, StartSession{annotator, kind, session.number, session.item, session.quizzes});
    }
    for (std::size_t position = 0; position < session.points.size(); ++position) {
        if (session.points[position] != SessionState::unanswered) {
            write_change(out, MarkAnswered{annotator, kind, position, session.points[position]});
        }
    }
}

template <class Scalar>
void save_annotator(ByteWriter& out, const CampaignState<Scalar>& state, AnnotatorId annotator) {
    const AnnotatorState& annotator_state = state[annotator];
    write_change(out, SetAnnotator{annotator, annotator_state.expertise, annotator_state.points});
    for (const Practice& practice : state.skills.practice(annotator)) {
        write_change(out, Credit{annotator, practice, 0, false});
    }
    for (const ItemId item : annotator_state.seen.to_vector()) {
        if (state.vote(item, annotator).empty()) {
            write_change(out, EndLease{item, annotator});
        }
    }
    for (const Task& task : annotator_state.leases) {
        write_change(out, StartLease{task});
    }
    save_session(out, annotator, SessionKind::training, annotator_state);
    save_session(out, annotator, SessionKind::retraining, annotator_state);
}

template <class Scalar>
std::vector<Record> save_state(const CampaignState<Scalar>& state) {
    ByteWriter out;
    write_change(out, SetOptions{state.options});
    write_change(out, SetRandom{state.random.state()});
    write_change(out, Grow{state.evidence.sizes()});
    for (const ClassId label : state.examples.teachable()) {
        write_change(out, AddExamples{label, {state.examples[label].begin(), state.examples[label].end()}});
    }
    SetAges ages{state.lineage.marks, {}};
    for (std::uint32_t item = 0; item < state.items.size(); ++item) {
        save_item(out, state, ItemId{item});
        ages.items.push_back(state.items[item].age);
    }
    for (const auto& claim : state.claims) {
        write_change(out, SetClaim{claim.first, claim.second});
    }
    for (std::uint32_t annotator = 0; annotator < state.annotators.size(); ++annotator) {
        save_annotator(out, state, AnnotatorId{annotator});
    }
    for (std::size_t position = 0; position < state.evidence.quiz_answers(); ++position) {
        const QuizAnswerView quiz = state.evidence.quiz_answer(position);
        write_change(out, AddQuizAnswer{{quiz.annotator,
                                         quiz.true_class,
                                         {quiz.answer.begin(), quiz.answer.end()},
                                         {quiz.choices.begin(), quiz.choices.end()},
                                         quiz.weight}});
    }
    write_change(out, SetModel{state.model_age, state.model_stops, state.model.has_value(),
                               state.model ? state.model->save() : ModelData{}});
    write_change(out, ages);
    std::vector<Record> records;
    append_records(records, Source::snapshot, state.number, state.link, out.bytes());
    return records;
}

}  // namespace crowdsage::detail
