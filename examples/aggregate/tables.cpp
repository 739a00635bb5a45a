// The tables that aggregate writes.

#include <array>
#include <cmath>
#include <crowdsage/inference/annotator_report.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <string>
#include <string_view>

#include "aggregate/outcome.hpp"
#include "support/output/csv_writer.hpp"
#include "support/text/messages.hpp"

namespace aggregate {
namespace {

void add_taxon(support::CsvWriter& row, const support::Dataset& data, crowdsage::Taxon taxon) {
    taxon.is_group() ? row.name(data.groups, taxon.group()) : row.name(data.classes, taxon.label());
}

}  // namespace

void write_labels(support::OutputFile& file, const Outcome& outcome, bool raw) {
    constexpr std::array<std::string_view, 4> statuses{"validated", "open", "tied", "known"};
    const support::Dataset& data = outcome.data;
    support::write_csv(
        file,
        support::join("item,label,probability,status,votes_for,votes_total,runner_up,runner_up_probability",
                      outcome.taxa ? ",taxon,taxon_probability" : ""),
        data.items.size(), raw, outcome.parallel,
        [&](std::size_t id, support::CsvWriter& row) {
            const auto item = static_cast<crowdsage::ItemId>(id);
            const support::Decision& decision = outcome.decisions[id];
            const auto [voters, votes_for] = count_votes(outcome, item);
            row.name(data.items, item).name(data.classes, decision.label).number(decision.probability);
            row.text(statuses[static_cast<std::size_t>(decision.status)]).weight(votes_for).number(voters);
            row.name(data.classes, decision.runner_up.label).number(decision.runner_up.probability);
            if (outcome.taxa) {
                const auto& [taxon, probability] = (*outcome.taxa)[id];
                add_taxon(row, data, taxon);
                taxon.empty() ? row.text("") : row.number(probability);
            }
            row.end_row();
        },
        data.shards);
}

void write_probabilities(support::OutputFile& file, const Outcome& outcome, bool raw) {
    constexpr support::Scalar least = 0.001F;
    const support::Dataset& data = outcome.data;
    const auto format = [&](std::size_t id, support::CsvWriter& row) {
        const auto item = static_cast<crowdsage::ItemId>(id);
        const auto add = [&](crowdsage::ClassId label, support::Scalar probability) {
            row.name(data.items, item).name(data.classes, label).number(probability).end_row();
        };
        const support::Decision& decision = outcome.decisions[id];
        if (!data.evidence.has_evidence(item) || decision.label == crowdsage::no_class) {
            return;
        }
        add(decision.label, decision.probability);
        const auto posterior = outcome.inference.posterior[item];
        for (const auto& [label, probability] : posterior.leading(posterior.listed().size())) {
            if (label != decision.label && probability >= least && decision.status != crowdsage::LabelStatus::known) {
                add(label, probability);
            }
        }
    };
    support::write_csv(file, "item,label,probability", data.items.size(), raw, outcome.parallel, format, data.shards);
}

void write_annotators(support::OutputFile& file, const Outcome& outcome, bool raw) {
    const support::Dataset& data = outcome.data;
    const auto reports = report_annotators(outcome.inference, data.evidence,
                                           {.threads = outcome.parallel.threads(), .communicator = data.shards});
    const std::uint64_t first = data.shards.sum_before(reports.size());
    const bool shown = outcome.inference.findings.accepted_share.has_value();
    const auto format = [&](std::size_t id, support::CsvWriter& row) {
        const crowdsage::AnnotatorReport& report = reports[id];
        std::string mastered;
        for (const crowdsage::ClassId label : report.mastered) {
            support::append_label(mastered, data.classes[label]);
        }
        std::string confusions;
        for (const auto& [true_class, answer, count] : report.confusions) {
            support::append_label(confusions, support::join(data.classes[true_class], " -> ", data.classes[answer],
                                                            " (", support::fixed(count, 1), ")"));
        }
        row.name(data.annotators, static_cast<crowdsage::AnnotatorId>(first + id)).number(report.votes);
        row.number(report.checked_votes).rounded(report.accuracy).rounded(report.accuracy_low);
        row.rounded(report.accuracy_high).weight(report.quiz_answers).weight(report.quiz_right);
        row.rounded(report.inattention).number(report.mastered.size()).text(mastered).text(confusions);
        if (shown) {
            row.rounded(report.echo_share);
        }
        if (outcome.taxa) {
            row.number(report.group_votes).rounded(report.group_accuracy);
        }
        row.end_row();
    };
    support::write_csv(
        file,
        support::join("annotator,votes,checked_votes,accuracy,accuracy_low,accuracy_high,quiz_answers,quiz_right,"
                      "inattention,classes_mastered,mastered,confusions",
                      shown ? ",echo_share" : "", outcome.taxa ? ",group_votes,group_accuracy" : ""),
        reports.size(), raw, outcome.parallel, format, data.shards);
}

void write_explanations(support::OutputFile& file, const Outcome& outcome, bool raw) {
    constexpr int decimals = 3;
    const support::Dataset& data = outcome.data;
    const auto format = [&](std::size_t id, support::CsvWriter& row) {
        const auto item = static_cast<crowdsage::ItemId>(id);
        const crowdsage::Explanation why = explain(outcome.inference, data.evidence, item);
        const auto add = [&](std::string_view source, double log_odds, crowdsage::AnnotatorId voter = {},
                             crowdsage::Taxon vote = {}) {
            row.name(data.items, item).name(data.classes, why.winner).name(data.classes, why.runner_up).text(source);
            if (!vote.empty()) {
                add_taxon(row.name(data.annotators, voter), data, vote);
            } else {
                row.text("").text("");
            }
            row.rounded(log_odds, decimals).text(why.nobody_voted_for_winner ? "yes" : "no").end_row();
        };
        add(why.classified ? "classifier" : "proportions", why.prior);
        for (const crowdsage::VoteEffect& effect : why.votes) {
            add("vote", effect.log_odds, effect.vote.annotator, effect.vote.label);
        }
        for (const crowdsage::GroupVoteEffect& effect : why.group_votes) {
            add("vote", effect.log_odds, effect.vote.annotator, effect.vote.group);
        }
        if (std::abs(why.adjustment) >= 0.001) {
            add("adjustment", why.adjustment);
        }
        add("total", why.log_odds);
    };
    support::write_csv(file, "item,label,runner_up,source,annotator,vote,log_odds,nobody_voted_for_winner",
                       data.classes.size() > 0 ? data.items.size() : 0, raw, outcome.parallel, format, data.shards);
}

}  // namespace aggregate
