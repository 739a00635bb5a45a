#pragma once

#include <algorithm>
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
    state.ballots.for_each(id, item, [&](std::span<const Vote> vote, double time) {
        const Told* told = state.told(id, vote.front().annotator);
        write_change(out, SetVote{id, vote.front().annotator, labels_of(vote), time, told != nullptr ? *told : Told{}});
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
    SetAges ages{state.lineage.marks, {}};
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
    write_change(out, SetModel{state.model_age, state.model_stops, state.model.has_value(),
                               state.model ? state.model->save() : ModelData{}});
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

/// The parts of the newest snapshot that has all of them, if any has.
[[nodiscard]] inline std::span<const Record* const> newest_complete(std::span<const Record* const> sorted) {
    while (!sorted.empty()) {
        const Record& last = *sorted.back();
        const auto parts = sorted.last(std::ranges::count(sorted, last.number, &Record::number));
        if (parts.size() == std::size_t{last.part} + 1 && (last.data[0] & more_parts_flag) == 0) {
            return parts;
        }
        sorted = sorted.first(sorted.size() - parts.size());
    }
    return {};
}

template <class Scalar>
CampaignState<Scalar> restore_state(std::span<const Record> snapshot, std::span<const Record> log, HostOptions host) {
    if (snapshot.empty() && log.empty()) {
        fail("there are no records; a campaign needs a snapshot, or its log from record 1");
    }
    CampaignState<Scalar> state(std::move(host));
    const std::vector<const Record*> parts = in_order(snapshot, Source::snapshot, 0);
    if (auto left = newest_complete(parts); !left.empty()) {
        const std::uint64_t link = state.link = stored_link(*left.front());
        replay(state, left, left.front()->number);
        state.link = link;
    }
    const std::vector<const Record*> changes = in_order(log, Source::log, state.number);
    for (std::span<const Record* const> left(changes); !left.empty();) {
        replay(state, left, state.number + 1);
    }
    // A snapshot that was cut short shows how far the campaign had come, and a log has to reach that far.
    if (!parts.empty() && state.number < parts.back()->number && (state.host.keep_records || state.number == 0)) {
        const std::uint64_t number = parts.back()->number;
        auto left = std::span(parts).last(std::ranges::count(parts, number, &Record::number));
        state.link = stored_link(*left.front());
        join_parts(left, number, state.link);  // Names the missing part.
        fail("the snapshot numbered ", number, " has parts after its last");
    }
    state.reshelve();
    if (state.model) {
        state.model->prepare();
    }
    return state;
}

}  // namespace crowdsage::detail
