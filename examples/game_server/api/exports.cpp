// The project's results, as the CSV that the other programs write and read.

#include <crowdsage/inference/decision.hpp>

#include "game_server/api/routes.hpp"
#include "game_server/store/names.hpp"
#include "support/labelling.hpp"
#include "support/output/csv_writer.hpp"
#include "support/text/cells.hpp"

namespace game {
namespace {

/// A file in the making, with what its rows need.
struct Sheet {
    const Campaign<Scalar>& campaign;
    Database& db;
    std::vector<std::string> files = names_by_id(db, all_items);
    std::vector<std::string> species = names_by_id(db, all_species);
    std::vector<std::string> groups = names_by_id(db, all_groups);
    std::vector<std::string> players = names_by_id(db, all_accounts);
    support::CsvWriter rows{};

    [[nodiscard]] std::string name(Taxon taxon) const {
        if (taxon.empty()) {
            return "";
        }
        return taxon.is_group() ? groups.at(index(taxon.group())) : species.at(index(taxon.label()));
    }

    [[nodiscard]] std::string list(std::span<const ClassId> labels) const {
        std::string text;
        for (const ClassId label : labels) {
            support::append_label(text, name(label));
        }
        return text;
    }

    support::CsvWriter& start_row(ItemId item) { return rows.text(files.at(index(item))); }
};

/// Calls add(sheet, item) for each item that has not been removed.
Reply download(Call& call, const char* file, const char* header, void (*add)(Sheet&, ItemId)) {
    Reply reply(join(header, "\n"), "text/csv; charset=utf-8");
    reply.headers.emplace("Content-Disposition", join("attachment; filename=", file));
    call.host.store.with_copy([&](const Campaign<Scalar>& campaign, Database& db) {
        Sheet sheet{campaign, db};
        for (std::uint32_t id = 0; id < campaign.sizes().items; ++id) {
            if (campaign.item(ItemId{id}).status != ItemStatus::removed) {
                add(sheet, ItemId{id});
            }
        }
        reply.body += sheet.rows.str();
    });
    return reply;
}

void add_label(Sheet& sheet, ItemId item) {
    const Campaign<Scalar>& campaign = sheet.campaign;
    const auto report = campaign.item(item);
    const auto decision = decide(campaign.posteriors()[item], campaign.evidence().known(item));
    const char* const undecided = decision.status == LabelStatus::tied ? "tied" : "open";
    const char* const status = report.status == ItemStatus::validated ? "validated" : undecided;
    double votes_for = 0;
    for (const Vote& vote : campaign.votes(item)) {
        votes_for += vote.label == decision.label ? vote.weight : 0;
    }
    support::CsvWriter& row = sheet.start_row(item).text(sheet.name(decision.label)).number(decision.probability);
    row.text(report.status == ItemStatus::known ? "known" : status).weight(votes_for).number(report.voters);
    const ClassId runner_up =
        decision.status == LabelStatus::known
            ? support::rival(decision.label, campaign.votes(item), campaign.evidence().priors()[item])
            : decision.runner_up.label;
    row.text(sheet.name(runner_up)).number(decision.runner_up.probability).text(sheet.name(report.taxon));
    (report.taxon.empty() ? row.text("") : row.number(report.taxon_probability)).end_row();
}

void add_soft_label(Sheet& sheet, ItemId item) {
    for (const auto& [label, probability] : sheet.campaign.posteriors()[item].listed()) {
        if (probability > 0 && sheet.campaign.evidence().has_evidence(item)) {
            sheet.start_row(item).text(sheet.name(label)).number(probability).end_row();
        }
    }
}

void add_vote(Sheet& sheet, ItemId item, AnnotatorId voter, const std::string& answer, const VoteContext& context) {
    const Json offer = sheet.db.row(
        "SELECT species, strftime('%Y-%m-%dT%H:%M:%SZ', time, 'unixepoch') AS time FROM offers "
        "WHERE item = ? AND account = ?",
        item, voter);
    const std::vector<ClassId> offered = Json::parse(offer.at("species").get<std::string>());
    sheet.start_row(item).text(sheet.players.at(index(voter))).text(answer).text(sheet.list(context.choices));
    sheet.rows.text(sheet.name(context.shown))
        .text(sheet.list(offered))
        .text(offer.at("time").get<std::string>())
        .end_row();
}

void add_votes(Sheet& sheet, ItemId item) {
    const std::vector<Vote> votes = sheet.campaign.votes(item);
    const std::vector<VoteContext> contexts = sheet.campaign.contexts(item);
    std::vector<ClassId> answer;
    for (std::size_t i = 0; i < votes.size(); ++i) {
        answer.push_back(votes[i].label);
        if (i + 1 == votes.size() || votes[i + 1].annotator != votes[i].annotator) {
            add_vote(sheet, item, votes[i].annotator, sheet.list(answer),
                     contexts.empty() ? VoteContext() : contexts[i]);
            answer.clear();
        }
    }
    for (const GroupVote& vote : sheet.campaign.group_votes(item)) {
        add_vote(sheet, item, vote.annotator, sheet.name(vote.group), {.shown = vote.shown});
    }
}

}  // namespace

Reply export_labels(Call& call) {
    return download(call, "labels.csv",
                    "item,label,probability,status,votes_for,votes_total,runner_up,runner_up_probability,taxon,"
                    "taxon_probability",
                    add_label);
}

Reply export_soft_labels(Call& call) {
    return download(call, "soft-labels.csv", "item,label,probability", add_soft_label);
}

Reply export_votes(Call& call) {
    return download(call, "votes.csv", "item,annotator,label,choices,shown,on_screen,time", add_votes);
}

}  // namespace game
