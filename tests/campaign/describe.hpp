#pragma once

#include <crowdsage/campaign/campaign.hpp>
#include <cstdint>
#include <sstream>
#include <string>

namespace testing {

/// What a campaign holds, as text, through its public calls. Nothing in it is computed by inference, so the same
/// records give the same text in every release. Each active annotator has an unfinished session.
inline std::string describe(crowdsage::Campaign<> campaign) {
    using namespace crowdsage;
    std::ostringstream out;
    out.precision(12);
    const auto put = [&out](const auto&... values) { ((out << ' ' << values), ...); };
    const auto put_ids = [&](const auto& ids) {
        for (const auto id : ids) {
            put(static_cast<std::uint64_t>(id));
        }
    };
    const auto put_row = [&](const char* name, const DistributionView<double>& row) {
        out << "\n ";
        put(name, row.rest());
        for (const auto& entry : row.listed()) {
            put(index(entry.label), entry.probability);
        }
        for (const auto& part : row.group_rests()) {
            put("group", index(part.group), part.probability);
        }
    };
    out << "\nrecord " << campaign.last_record();
    put("classes", campaign.sizes().classes, "spot checks", campaign.spot_checks().right,
        campaign.spot_checks().checked, "refit needed", campaign.begin_refit().needed());
    if (campaign.model()) {
        put("temperature", campaign.model()->parameters().temperature);
    }
    const Taxonomy& taxonomy = campaign.taxonomy();
    if (!taxonomy.empty()) {
        out << "\ntaxonomy";
        put("settle rank", campaign.options().settle_rank, "transfer", campaign.skills().transfer(), "outside");
        put_ids(taxonomy.outside());
        put("indivisible");
        put_ids(campaign.indivisible());
        detail::for_links(taxonomy, [&](Taxon child, GroupId parent) {
            out << "\n  " << detail::name_of(child) << " under " << index(parent);
        });
    }
    for (std::uint32_t id = 0; id < campaign.sizes().classes; ++id) {
        if (const Taxon heir = campaign.heir(ClassId{id}); heir != ClassId{id}) {
            out << "\nclass " << id << " became " << detail::name_of(heir);
        }
    }
    for (std::uint32_t id = 0; id < campaign.sizes().items; ++id) {
        const auto item = campaign.item(ItemId{id});
        out << "\nitem " << id;
        put("status", static_cast<int>(item.status), "audit", item.under_audit, "leases", item.leases, "votes");
        for (const Vote& vote : campaign.votes(item.item)) {
            put(index(vote.annotator), index(vote.label), vote.weight);
        }
        for (const VoteContext& context : campaign.contexts(item.item)) {
            out << "\n ";
            put("shown", context.shown == no_class ? "none" : std::to_string(index(context.shown)), "choices");
            put_ids(context.choices);
            out << (context.exposed ? " exposed" : "");
        }
        if (!taxonomy.empty()) {
            out << "\n ";
            put(detail::name_of(item.taxon), "known", detail::name_of(campaign.evidence().known_taxon(item.item)),
                "group votes");
            for (const GroupVote& vote : campaign.group_votes(item.item)) {
                put(index(vote.annotator), index(vote.group), index(vote.shown));
            }
        }
        if (item.priority > 0 || campaign.evidence().calibrated(item.item)) {
            put("priority", item.priority, "calibrated", campaign.evidence().calibrated(item.item));
        }
        put_row("prior", campaign.evidence().priors()[item.item]);
        put_row("posterior", campaign.posteriors()[item.item]);
    }
    for (std::uint32_t id = 0; id < campaign.sizes().annotators; ++id) {
        const AnnotatorStanding report = campaign.annotator(AnnotatorId{id});
        out << "\nannotator " << id;
        put("expertise", static_cast<int>(report.expertise), "points", report.points, "votes", report.votes);
        for (const Practice& practice : campaign.skills().practice(report.annotator)) {
            out << "\n ";
            put("practice", index(practice.label), practice.right, practice.answered, practice.time);
        }
        for (const Task& task : campaign.tasks(report.annotator, 0)) {
            out << "\n ";
            put("task", index(task.item), task.expires, task.success);
        }
        if (report.status != AccountStatus::active) {
            put("status", static_cast<int>(report.status));
            continue;
        }
        const Session session = campaign.next_session(report.annotator, 0).value();
        for (std::size_t quiz = 0; quiz < session.quizzes.size(); ++quiz) {
            out << "\n ";
            put("session", session.number, "item", index(session.item), "choices");
            put_ids(session.quizzes[quiz].choices);
            put("answered");
            put_ids(session.answered[quiz]);
            put("examples");
            for (const Question& question : session.quizzes[quiz].questions) {
                put(static_cast<std::uint64_t>(question.example), index(question.true_class));
            }
        }
    }
    for (std::size_t position = 0; position < campaign.evidence().quiz_answers(); ++position) {
        const QuizAnswerView quiz = campaign.evidence().quiz_answer(position);
        out << "\nquiz answer";
        put(index(quiz.annotator), index(quiz.true_class), "weight", quiz.weight, "named");
        put_ids(quiz.answer);
        put("choices");
        put_ids(quiz.choices);
    }
    return out.str() + '\n';
}

/// Three annotators of the fixture of version 5 have no unfinished session, so describe() has new ones drawn for them,
/// on item 30. Those were never stored, and each release draws them in its own way.
inline std::string without_new_sessions(const std::string& description) {
    std::istringstream lines(description);
    std::string kept;
    for (std::string line; std::getline(lines, line);) {
        kept += line.find(" item 30 choices ") == std::string::npos ? line + '\n' : "";
    }
    return kept;
}

}  // namespace testing
