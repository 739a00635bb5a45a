// The project's evidence, as the CSV files that the programs read.

#include <set>

#include "game_server/exports/results.hpp"
#include "game_server/store/play.hpp"
#include "support/output/csv_writer.hpp"

namespace game {
namespace {

using support::CsvWriter;

void write_rows(support::OutputFile& file, const char* header, std::size_t count,
                const std::function<void(std::uint32_t, CsvWriter&)>& add) {
    support::write_csv(file, header, count, /*raw=*/false, Parallel(),
                       [&](std::size_t id, CsvWriter& rows) { add(static_cast<std::uint32_t>(id), rows); });
}

/// Calls add(item, rows) for each item that has not been removed.
void write_by_item(support::OutputFile& file, const Results& results, const char* header, const auto& add) {
    write_rows(file, header, results.statuses.size(), [&](std::uint32_t id, CsvWriter& rows) {
        if (results.has(ItemId{id})) {
            add(ItemId{id}, rows);
        }
    });
}

const char* truth(bool value) {
    return value ? "true" : "false";
}

}  // namespace

void write_labels(support::OutputFile& file, Results& results) {
    aggregate::write_labels(file, results.outcome, /*raw=*/false);
}

void write_soft_labels(support::OutputFile& file, Results& results) {
    aggregate::write_probabilities(file, results.outcome, /*raw=*/false);
}

void write_votes(support::OutputFile& file, Results& results) {
    const support::Dataset& data = results.outcome.data;
    const VoteTable& table = results.outcome.votes;
    const auto add = [&](ItemId item, CsvWriter& rows) {
        const auto add_vote = [&](AnnotatorId voter, const std::string& answer, const VoteContext& context) {
            const Offer offer = offer_of(results.tables, item, voter);
            rows.name(data.items, item).name(data.annotators, voter).text(answer).text(data.list(context.choices));
            rows.name(data.classes, context.shown).text(data.list(offer.species())).text(iso_time(offer.time));
            rows.text(truth(context.exposed)).end_row();
        };
        const std::span<const Vote> votes = table[item];
        const std::vector<VoteContext> contexts = table.contexts(item);
        std::vector<ClassId> answer;
        for (std::size_t i = 0; i < votes.size(); ++i) {
            answer.push_back(votes[i].label);
            if (i + 1 == votes.size() || votes[i + 1].annotator != votes[i].annotator) {
                add_vote(votes[i].annotator, data.list(answer), contexts.empty() ? VoteContext() : contexts[i]);
                answer.clear();
            }
        }
        for (const GroupVote& vote : table.group_votes(item)) {
            add_vote(vote.annotator, data.name(vote.group), {.shown = vote.shown, .exposed = vote.exposed});
        }
    };
    write_by_item(file, results, "item,annotator,label,choices,shown,on_screen,time,exposed", add);
}

void write_priors(support::OutputFile& file, Results& results) {
    const support::Dataset& data = results.outcome.data;
    write_by_item(file, results, "item,label,probability", [&](ItemId item, CsvWriter& rows) {
        for (const auto& [label, probability] : data.evidence.priors()[item].listed()) {
            rows.name(data.items, item).name(data.classes, label).number(probability).end_row();
        }
    });
}

void write_quiz_answers(support::OutputFile& file, Results& results) {
    const support::Dataset& data = results.outcome.data;
    write_rows(file, "annotator,truth,answer,choices", data.evidence.quiz_answers(),
               [&](std::uint32_t id, CsvWriter& rows) {
                   const QuizAnswerView quiz = data.evidence.quiz_answer(id);
                   rows.name(data.annotators, quiz.annotator).name(data.classes, quiz.true_class);
                   rows.text(data.list(quiz.answer)).text(data.list(quiz.choices)).end_row();
               });
}

/// The audit's rows come first, in the order of its rounds. No other label is an even sample of all the items.
void write_known(support::OutputFile& file, Results& results) {
    const support::Dataset& data = results.outcome.data;
    std::vector<DrawnItem> known = data.drawn;
    std::vector<bool> is_drawn(data.evidence.items());
    std::ranges::for_each(known, [&](const DrawnItem& drawn) { is_drawn[index(drawn.item)] = true; });
    for (std::uint32_t id = 0; id < is_drawn.size(); ++id) {
        if (!is_drawn[id] && !data.evidence.known_taxon(ItemId{id}).empty()) {
            known.push_back({ItemId{id}});
        }
    }
    write_rows(file, "item,label,chance,picked", known.size(), [&](std::uint32_t row, CsvWriter& rows) {
        if (const auto [item, chance] = known[row]; results.has(item)) {
            const Taxon label = data.evidence.known_taxon(item);
            rows.name(data.items, item).text(label.empty() ? "" : data.name(label));
            rows.number(static_cast<Scalar>(chance)).text(truth(chance == 0)).end_row();
        }
    });
}

void write_taxonomy(support::OutputFile& file, Results& results) {
    const support::Dataset& data = results.outcome.data;
    const Taxonomy& tree = data.evidence.taxonomy();
    write_rows(file, "label,parent", data.classes.size() + data.groups.size(), [&](std::uint32_t id, CsvWriter& rows) {
        // A group with nothing under it would be read as a class.
        if (const Taxon taxon = data.taxon(id); tree.parent(taxon) != no_group && tree.size(taxon) > 0) {
            rows.text(data.name(taxon)).text(data.name(tree.parent(taxon))).end_row();
        }
    });
}

/// A merged species is still one of the model's classes, unless a group has taken its name.
void write_classes(support::OutputFile& file, Results& results) {
    const support::Dataset& data = results.outcome.data;
    std::set<std::string> groups;
    for (std::size_t id = 0; id < data.groups.size(); ++id) {
        groups.insert(data.groups[id]);
    }
    write_rows(file, "label", data.classes.size(), [&](std::uint32_t id, CsvWriter& rows) {
        if (!groups.contains(data.classes[id])) {
            rows.name(data.classes, ClassId{id}).end_row();
        }
    });
}

void write_items(support::OutputFile& file, Results& results) {
    const support::Dataset& data = results.outcome.data;
    write_by_item(file, results, "item,calibrated", [&](ItemId item, CsvWriter& rows) {
        rows.name(data.items, item).text(truth(data.evidence.calibrated(item))).end_row();
    });
}

}  // namespace game
