// The settled labels, in the terms of Darwin Core's Identification History extension.

#include <set>

#include "game_server/exports/results.hpp"
#include "game_server/store/experts.hpp"
#include "game_server/store/pictures.hpp"
#include "game_server/store/play.hpp"
#include "support/output/csv_writer.hpp"

namespace game {
namespace {

/// Darwin Core puts " | " between the entries of a list.
void append(std::string& list, const std::string& entry) {
    list += join(list.empty() ? "" : " | ", entry);
}

/// Who gave a label, and when the last of them did.
struct Credit {
    std::string names{};
    double time = 0;

    void add(const support::Names& annotators, AnnotatorId id, double when) {
        if (index(id) < annotators.size() && !annotators[id].empty()) {
            append(names, annotators[id]);
        }
        time = std::max(time, when);
    }
};

Credit credit_expert(Results& results, ItemId item) {
    Credit credit;
    for (const Action& action : actions_on(results.tables, item)) {
        if (!action.detail.empty()) {
            credit.add(results.outcome.data.annotators, action.account, action.time);
            break;
        }
    }
    return credit;
}

/// Adds those who named the label, or a group that holds it.
Credit credit_voters(Results& results, ItemId item, Taxon label, Credit credit) {
    const Taxonomy& tree = results.outcome.data.evidence.taxonomy();
    std::set<AnnotatorId> voters;
    for (const Vote& vote : results.outcome.votes[item]) {
        if (tree.contains(label, vote.label)) {
            voters.insert(vote.annotator);
        }
    }
    for (const GroupVote& vote : results.outcome.votes.group_votes(item)) {
        if (tree.contains(label, vote.group) || tree.contains(vote.group, label)) {
            voters.insert(vote.annotator);
        }
    }
    for (const AnnotatorId voter : voters) {
        credit.add(results.outcome.data.annotators, voter, offer_of(results.tables, item, voter).time);
    }
    return credit;
}

/// From the top of the tree down.
std::string ancestors(const support::Dataset& data, Taxon taxon) {
    const GroupId parent = data.evidence.taxonomy().parent(taxon);
    std::string list;
    if (parent != no_group) {
        list = ancestors(data, parent);
        append(list, data.name(parent));
    }
    return list;
}

}  // namespace

void write_identifications(support::OutputFile& file, Results& results) {
    const aggregate::Outcome& outcome = results.outcome;
    const support::Dataset& data = outcome.data;
    const auto add = [&](std::size_t id, support::CsvWriter& row) {
        const auto item = static_cast<ItemId>(id);
        const ItemStatus status = results.statuses[id];
        const bool is_group = status != ItemStatus::validated && status != ItemStatus::known;
        const Taxon known = data.evidence.known_taxon(item);
        const Taxon label =
            !is_settled(status) ? known : (is_group ? (*outcome.taxa)[id].taxon : outcome.decisions[id].label);
        if (label.empty() || label == none_of_these || is_set_aside(item, data.items[id])) {
            return;
        }
        const bool by_expert = known == label;
        const Credit credit =
            by_expert ? credit_expert(results, item)
                      : credit_voters(results, item, label, known.empty() ? Credit() : credit_expert(results, item));
        const Scalar probability = is_group ? (*outcome.taxa)[id].probability : outcome.decisions[id].probability;
        row.name(data.items, item).text(data.name(label)).text(ancestors(data, label)).text(credit.names);
        row.text(credit.time > 0 ? iso_time(credit.time) : "");
        row.text(by_expert ? "verified by an expert" : "unverified");
        row.text(by_expert ? ""
                           : join("Modelled probability ", support::fixed(probability), ", from ",
                                  counted(count_votes(outcome, item).voters, "vote"),
                                  data.evidence.priors()[item].listed().empty() ? "" : " and a classifier"));
        row.end_row();
    };
    support::write_csv(file,
                       "occurrenceID,scientificName,higherClassification,identifiedBy,dateIdentified,"
                       "identificationVerificationStatus,identificationRemarks",
                       results.statuses.size(), /*raw=*/false, Parallel(), add);
}

}  // namespace game
