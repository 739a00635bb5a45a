#pragma once

#include <crowdsage/campaign/detail/changes.hpp>
#include <crowdsage/campaign/detail/framing.hpp>
#include <crowdsage/campaign/detail/state.hpp>
#include <crowdsage/campaign/record.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

// A snapshot is the changes that build its state from nothing, so one reader serves it and the log.
namespace crowdsage::detail {

template <class Scalar>
void save_item(ByteWriter& out, const CampaignState<Scalar>& state, ItemId id) {
    const ItemState& item = state[id];
    write_change(out, SetPrior<Scalar>{item_distribution(id, state.evidence.priors()[id])});
    write_change(out, SetPosterior<Scalar>{item_distribution(id, state.posterior[id])});
    write_change(out, SetStanding{id, item.standing});
    state.for_each_vote(id, [&](std::span<const Vote> vote) {
        SetVote change{id, vote.front().annotator, {}};
        for (const Vote& entry : vote) {
            change.answer.push_back(entry.label);
        }
        write_change(out, change);
    });
}

inline void save_session(ByteWriter& out, AnnotatorId annotator, SessionKind kind, const Player& player) {
    const SessionState& session = player.sessions[static_cast<std::size_t>(kind)];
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
void save_player(ByteWriter& out, const CampaignState<Scalar>& state, AnnotatorId annotator) {
    const Player& player = state[annotator];
    write_change(out, SetPlayer{annotator, player.expertise, player.points});
    for (const Practice& practice : state.skills.practice(annotator)) {
        write_change(out, Credit{annotator, practice, 0, false});
    }
    for (const ItemId item : player.seen.to_vector()) {
        if (state.vote(item, annotator).empty()) {
            write_change(out, EndLease{item, annotator});
        }
    }
    for (const Task& task : player.leases) {
        write_change(out, StartLease{task});
    }
    save_session(out, annotator, SessionKind::training, player);
    save_session(out, annotator, SessionKind::retraining, player);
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
    SetAges ages{state.evidence_age, {}};
    for (std::uint32_t item = 0; item < state.items.size(); ++item) {
        save_item(out, state, ItemId{item});
        ages.items.push_back(state.items[item].age);
    }
    for (const auto& claim : state.claims) {
        write_change(out, SetClaim{claim.first, claim.second});
    }
    for (std::uint32_t annotator = 0; annotator < state.players.size(); ++annotator) {
        save_player(out, state, AnnotatorId{annotator});
    }
    for (std::size_t position = 0; position < state.evidence.quiz_answers(); ++position) {
        const QuizAnswerView quiz = state.evidence.quiz_answer(position);
        write_change(out, AddQuizAnswer{{quiz.annotator,
                                         quiz.true_class,
                                         {quiz.answer.begin(), quiz.answer.end()},
                                         {quiz.choices.begin(), quiz.choices.end()},
                                         quiz.weight}});
    }
    write_change(out,
                 SetModel{state.model_age, state.model.has_value(), state.model ? state.model->save() : ModelData{}});
    write_change(out, ages);
    std::vector<Record> records;
    append_records(records, Source::snapshot, state.number, state.link, out.bytes());
    return records;
}

/// Applies the parts of one number from the front of `sorted`.
template <class Scalar>
void replay(CampaignState<Scalar>& state, std::span<const Record* const>& sorted, std::uint64_t number) {
    const std::vector<std::uint8_t> bytes = join_parts(sorted, number, state.link);
    try {
        for (ByteReader reader(bytes); !reader.left().empty();) {
            read_change<Scalar>(reader, [&](const auto& change) { state.apply(change); });
        }
    } catch (const std::logic_error& error) {
        fail("record ", number, " does not fit the records before it: ", error.what());
    }
    state.number = number;
}

template <class Scalar>
CampaignState<Scalar> restore_state(std::span<const Record> snapshot, std::span<const Record> log, HostOptions host) {
    if (snapshot.empty() && log.empty()) {
        fail("there are no records; a campaign needs a snapshot, or its log from record 1");
    }
    CampaignState<Scalar> state(std::move(host));
    const std::vector<const Record*> parts = in_order(snapshot, Source::snapshot, 0);
    if (std::span<const Record* const> left(parts); !left.empty()) {
        state.link = stored_link(*parts.front());
        replay(state, left, left.front()->number);
        state.link = stored_link(*parts.front());
        if (!left.empty()) {
            fail("the snapshot has records numbered ", state.number, " and ", left.front()->number,
                 "; all must be of one snapshot");
        }
    }
    const std::vector<const Record*> changes = in_order(log, Source::log, state.number);
    for (std::span<const Record* const> left(changes); !left.empty();) {
        replay(state, left, state.number + 1);
    }
    state.reshelve();
    if (state.model) {
        state.model->prepare();
    }
    return state;
}

}  // namespace crowdsage::detail
