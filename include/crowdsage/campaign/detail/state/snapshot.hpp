#pragma once

// Writes a snapshot: the changes that build its state from nothing, so one reader serves it and the log.

#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/campaign/detail/storage/coding.hpp>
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
    write_change(out, SetPrior<Scalar>{item_distribution(id, state.given_prior(id))});
    if (state.learning.has_learned(id)) {
        write_change(out, SetLearnedPrior<Scalar>{item_distribution(id, state.evidence.priors()[id])});
    }
    if (state.evidence.calibrated(id)) {
        write_change(out, SetCalibrated{id});
    }
    if (item.priority > 0) {
        write_change(out, SetPriority{id, item.priority});
    }
    if (item.earlier_voters > 0) {
        write_change(out, SetEarlierVoters{id, item.earlier_voters});
    }
    write_change(out, SetPosterior<Scalar>{item_distribution(id, state.posterior[id])});
    write_change(out, SetStanding{id, item.standing});
    if (const Taxon known = state.evidence.known_taxon(id); known.is_group()) {
        write_change(out, SetKnownGroup{id, known.group()});
    }
    const ItemVotes votes = state.votes(id);
    votes.for_each([&](std::span<const Vote> vote, double time) { write_change(out, votes.stored(vote, time)); });
}

template <class Scalar>
void save_taxonomy(ByteWriter& out, const CampaignState<Scalar>& state) {
    if (!state.taxonomy().empty()) {
        write_change(out, GrowTaxonomy::between(Taxonomy(), state.taxonomy()));
        write_change(out, SetTransfer{state.skills.transfer()});
    }
    for (const GroupId group : state.indivisible) {
        write_change(out, SetIndivisible{group, true});
    }
    for (const auto& [label, replacement] : state.class_map.entries) {
        write_change(out, SetReplacement{label, replacement});
    }
}

template <class Scalar>
void save_features(ByteWriter& out, const LearningState<Scalar>& learning) {
    if (learning.age == 0) {
        return;
    }
    write_change(out, UseFeatures{learning.source});
    for (std::uint32_t id = 0; id < learning.features.rows(); ++id) {
        if (!learning.features[id].empty()) {
            write_change(out, SetFeatures{ItemId{id}, FeatureBits::of(learning.features[id])});
        }
    }
    for (const auto& [id, example] : learning.examples) {
        write_change(out, SetExampleFeatures{id, example.label, FeatureBits::of(learning.of(id))});
    }
    write_change(out, SetLearningAge{learning.age});
}

template <class Scalar>
void save_audit(ByteWriter& out, const CampaignAudit<Scalar>& audit) {
    if (audit.drawn.empty()) {
        return;
    }
    write_change(out, StartAudit{audit.blind.items()});
    for (std::uint32_t id = 0; id < audit.blind.items() && audit.blind.classes() > 0; ++id) {
        write_change(out, SetAudited<Scalar>{item_distribution(ItemId{id}, audit.blind[ItemId{id}])});
    }
    if (audit.precision) {
        write_change(out, SetAuditPrecision{*audit.precision});
    }
    for (const auto& [item, chance] : audit.drawn) {
        write_change(out, AddDrawn{item, chance});
    }
}

inline void save_session(ByteWriter& out, AnnotatorId annotator, SessionKind kind, const AnnotatorState& person) {
    const SessionState& session = person.session(kind);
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
    const AnnotatorState& person = state[annotator];
    if (person.status != AccountStatus::active) {
        write_change(out, SetAccount{annotator, person.status});
    }
    if (const auto aside = state.set_aside.find(annotator); aside != state.set_aside.end()) {
        for (const auto& entry : aside->second.votes) {
            write_change(out, SetVoteAside{entry.second});
        }
        write_change(out, SetQuizAnswersAside{annotator, aside->second.quiz_answers});
    }
    if (person.activity != Activity{}) {
        write_change(out, SetActivity{annotator, person.activity});
    }
    write_change(out, SetAnnotator{annotator, person.expertise, person.points});
    for (const Practice& practice : state.skills.practice(annotator)) {
        write_change(out, Credit{annotator, practice, 0, false});
    }
    for (const ItemId item : person.seen.to_vector()) {
        if (person.lapsed.contains(item)) {
            write_change(out, LapseLease{item, annotator});
        } else if (state.votes(item).of(annotator).empty()) {
            write_change(out, EndLease{item, annotator});
        }
    }
    for (const Task& task : person.leases) {
        write_change(out, StartLease{task});
    }
    save_session(out, annotator, SessionKind::training, person);
    save_session(out, annotator, SessionKind::retraining, person);
}

template <class Scalar>
std::vector<Record> save_state(const CampaignState<Scalar>& state) {
    ByteWriter out;
    write_change(out, SetOptions::of(state.options, state.retired));
    write_change(out, SetRandom{state.random.state()});
    write_change(out, Grow{state.evidence.sizes()});
    save_taxonomy(out, state);
    for (const ClassId label : state.examples.teachable()) {
        write_change(out, AddExamples{label, {state.examples[label].begin(), state.examples[label].end()}});
    }
    SetAges ages{state.history.marks, {}};
    for (std::uint32_t item = 0; item < state.items.size(); ++item) {
        save_item(out, state, ItemId{item});
        ages.items.push_back(state.items[item].age);
    }
    save_features(out, state.learning);
    save_audit(out, state.audit);
    for (const auto& claim : state.claims) {
        write_change(out, SetClaim::of(claim.first, claim.second));
    }
    for (const auto& verdict : state.verdicts) {
        write_change(out, SetVerdict::of(verdict.first, verdict.second));
    }
    for (const auto& [item, since] : state.waiting) {
        write_change(out, SetWaiting{item, true, since});
    }
    for (std::uint32_t annotator = 0; annotator < state.annotators.size(); ++annotator) {
        save_annotator(out, state, AnnotatorId{annotator});
    }
    for (std::size_t position = 0; position < state.evidence.quiz_answers(); ++position) {
        write_change(out, AddQuizAnswer{owned(state.evidence.quiz_answer(position))});
    }
    write_change(out, SetModel{state.model_age, state.model_stops, state.model.has_value(),
                               state.model ? state.model->save() : ModelData{}});
    write_change(out, SetRefitCounters{state.counters});
    write_change(out, InvalidateFits{state.invalidated_at, false});
    write_change(out, ages);
    for (std::size_t place = 0; place < state.model_pieces.size(); ++place) {
        write_change(out, AddModelPiece{place, state.model_pieces[place]});
    }
    std::vector<Record> records;
    append_records(records, Source::snapshot, state.number, state.link, out.bytes());
    return records;
}

}  // namespace crowdsage::detail
