#pragma once

// Writes a snapshot. It is the changes that build its state from nothing, so one reader serves it and the log.

#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/campaign/detail/storage/coding.hpp>
#include <crowdsage/campaign/detail/storage/framing.hpp>
#include <crowdsage/campaign/record.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

struct SnapshotWriter {
    ByteWriter writer;

    void put(const auto& change) { write_change(writer, change); }
};

template <class Scalar>
void save_item(SnapshotWriter& out, const CampaignState<Scalar>& state, ItemId id) {
    const ItemState& item = state[id];
    out.put(SetPrior<Scalar>{item_distribution(id, state.given_prior(id))});
    if (state.learning.has_learned(id)) {
        out.put(SetLearnedPrior<Scalar>{item_distribution(id, state.evidence.priors()[id])});
    }
    if (state.evidence.calibrated(id)) {
        out.put(SetCalibrated{id});
    }
    if (item.priority > 0) {
        out.put(SetPriority{id, item.priority});
    }
    if (item.earlier_voters > 0) {
        out.put(SetEarlierVoters{id, item.earlier_voters});
    }
    out.put(SetPosterior<Scalar>{item_distribution(id, state.posterior[id])});
    out.put(SetStanding{id, item.standing});
    if (const Taxon known = state.evidence.known_taxon(id); known.is_group()) {
        out.put(SetKnownGroup{id, known.group()});
    }
    state.vote_store.for_each(id, item, [&](std::span<const Vote> vote, double time) {
        out.put(state.vote_store.whole(id, item, vote, time));
    });
}

template <class Scalar>
void save_taxonomy(SnapshotWriter& out, const CampaignState<Scalar>& state) {
    if (!state.taxonomy().empty()) {
        out.put(GrowTaxonomy::between(Taxonomy(), state.taxonomy()));
        out.put(SetTransfer{state.skills.transfer()});
    }
    for (const GroupId group : state.indivisible) {
        out.put(SetIndivisible{group, true});
    }
    for (const auto& [label, heirs] : state.heirs.entries) {
        out.put(SetHeirs{label, heirs});
    }
}

template <class Scalar>
void save_features(SnapshotWriter& out, const LearningState<Scalar>& learning) {
    if (learning.age == 0) {
        return;
    }
    out.put(UseFeatures{learning.source});
    for (std::uint32_t id = 0; id < learning.features.rows(); ++id) {
        if (!learning.features[id].empty()) {
            out.put(SetFeatures{ItemId{id}, FeatureBits::of(learning.features[id])});
        }
    }
    for (const auto& [id, example] : learning.examples) {
        out.put(SetExampleFeatures{id, example.label, FeatureBits::of(learning.of(id))});
    }
    out.put(SetLearningAge{learning.age});
}

template <class Scalar>
void save_audit(SnapshotWriter& out, const CampaignAudit<Scalar>& audit) {
    if (audit.drawn.empty()) {
        return;
    }
    out.put(StartAudit{audit.blind.items()});
    for (std::uint32_t id = 0; id < audit.blind.items() && audit.blind.classes() > 0; ++id) {
        out.put(SetAudited<Scalar>{item_distribution(ItemId{id}, audit.blind[ItemId{id}])});
    }
    if (audit.precision) {
        out.put(SetAuditPrecision{*audit.precision});
    }
    for (const auto& [item, chance] : audit.drawn) {
        out.put(AddDrawn{item, chance});
    }
}

inline void save_session(SnapshotWriter& out, AnnotatorId annotator, SessionKind kind,
                         const AnnotatorState& annotator_state) {
    const SessionState& session = session_of(annotator_state, kind);
    if (session.number > 0) {
        out.put(StartSession{annotator, kind, session.number, session.item, session.quizzes});
    }
    for (std::size_t position = 0; position < session.points.size(); ++position) {
        if (session.points[position] != SessionState::unanswered) {
            out.put(MarkAnswered{annotator, kind, position, session.points[position]});
        }
    }
}

template <class Scalar>
void save_annotator(SnapshotWriter& out, const CampaignState<Scalar>& state, AnnotatorId annotator) {
    const AnnotatorState& annotator_state = state[annotator];
    if (annotator_state.status != AccountStatus::active) {
        out.put(SetAccount{annotator, annotator_state.status});
    }
    if (const auto held = state.held.find(annotator); held != state.held.end()) {
        for (const auto& entry : held->second.votes) {
            out.put(HoldVote{entry.second});
        }
        out.put(HoldQuizAnswers{annotator, held->second.quiz_answers});
    }
    if (annotator_state.activity != Activity{}) {
        out.put(SetActivity{annotator, annotator_state.activity});
    }
    out.put(SetAnnotator{annotator, annotator_state.expertise, annotator_state.points});
    for (const Practice& practice : state.skills.practice(annotator)) {
        out.put(Credit{annotator, practice, 0, false});
    }
    for (const ItemId item : annotator_state.seen.to_vector()) {
        if (annotator_state.lapsed.contains(item)) {
            out.put(LapseLease{item, annotator});
        } else if (state.vote(item, annotator).empty()) {
            out.put(EndLease{item, annotator});
        }
    }
    for (const Task& task : annotator_state.leases) {
        out.put(StartLease{task});
    }
    save_session(out, annotator, SessionKind::training, annotator_state);
    save_session(out, annotator, SessionKind::retraining, annotator_state);
}

template <class Scalar>
std::vector<Record> save_state(const CampaignState<Scalar>& state) {
    SnapshotWriter out;
    out.put(SetOptions::of(state.options, state.retired));
    out.put(SetRandom{state.random.state()});
    out.put(Grow{state.evidence.sizes()});
    save_taxonomy(out, state);
    for (const ClassId label : state.examples.teachable()) {
        out.put(AddExamples{label, {state.examples[label].begin(), state.examples[label].end()}});
    }
    SetAges ages{state.lineage.marks, {}};
    for (std::uint32_t item = 0; item < state.items.size(); ++item) {
        save_item(out, state, ItemId{item});
        ages.items.push_back(state.items[item].age);
    }
    save_features(out, state.learning);
    save_audit(out, state.audit);
    for (const auto& claim : state.claims) {
        out.put(SetClaim::of(claim.first, claim.second));
    }
    for (const auto& verdict : state.verdicts) {
        out.put(SetVerdict::of(verdict.first, verdict.second));
    }
    for (const auto& [item, since] : state.waiting) {
        out.put(SetWaiting{item, true, since});
    }
    for (std::uint32_t annotator = 0; annotator < state.annotators.size(); ++annotator) {
        save_annotator(out, state, AnnotatorId{annotator});
    }
    for (std::size_t position = 0; position < state.evidence.quiz_answers(); ++position) {
        out.put(AddQuizAnswer{owned(state.evidence.quiz_answer(position))});
    }
    out.put(SetModel{state.model_age, state.model_stops, state.model.has_value(),
                     state.model ? state.model->save() : ModelData{}});
    out.put(SetUpkeep{state.upkeep});
    out.put(Revise{state.revised, false});
    out.put(ages);
    for (std::size_t place = 0; place < state.model_pieces.size(); ++place) {
        out.put(AddModelPiece{place, state.model_pieces[place]});
    }
    std::vector<Record> records;
    append_records(records, Source::snapshot, state.number, state.link, out.writer.bytes());
    return records;
}

}  // namespace crowdsage::detail
