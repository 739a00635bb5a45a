// The tables that aggregate writes.

#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <string_view>

#include "aggregate/columns.hpp"
#include "support/output/csv_writer.hpp"
#include "support/text/messages.hpp"

namespace aggregate {
namespace {

/// Writes each type of value that columns.hpp has.
struct CellWriter {
    support::CsvWriter& row;
    const support::Dataset& data;

    void operator()(crowdsage::ItemId item) const { row.name(data.items, item); }
    void operator()(crowdsage::AnnotatorId annotator) const { row.name(data.annotators, annotator); }
    void operator()(crowdsage::Taxon taxon) const {
        taxon.is_group() ? row.name(data.groups, taxon.group()) : row.name(data.classes, taxon.label());
    }
    void operator()(crowdsage::LabelStatus status) const {
        constexpr std::array<std::string_view, 4> statuses{"validated", "open", "tied", "known"};
        row.text(statuses[static_cast<std::size_t>(status)]);
    }
    void operator()(std::size_t count) const { row.number(count); }
    void operator()(Weight weight) const { row.weight(weight.sum); }
    void operator()(Amount amount) const { row.rounded(amount.value, amount.decimals); }
    void operator()(const std::string& text) const { row.text(text); }
    void operator()(std::optional<support::Scalar> probability) const {
        probability ? row.number(*probability) : row.text("");
    }
    void operator()(std::optional<double> share) const { row.rounded(share); }
    void operator()(const std::vector<crowdsage::ClassId>& labels) const { row.text(data.list(labels)); }
    void operator()(const std::vector<crowdsage::MixUp>& mix_ups) const {
        std::string list;
        for (const auto& [true_class, answer, count] : mix_ups) {
            support::append_label(list, support::join(data.classes[true_class], " -> ", data.classes[answer], " (",
                                                      support::fixed(count, 1), ")"));
        }
        row.text(list);
    }
};

/// Writes the columns that describe(add) names, in the rows that pass wanted(row).
void write_columns(support::OutputFile& file, const Outcome& outcome, bool raw, std::size_t rows, const auto& wanted,
                   const auto& describe) {
    support::CsvWriter header(raw);
    std::vector<std::function<void(std::size_t, const CellWriter&)>> columns;
    describe([&](const char* name, auto cell) {
        header.text(name);
        columns.emplace_back([cell](std::size_t id, const CellWriter& write) { write(cell(id)); });
    });
    const auto format = [&](std::size_t id, support::CsvWriter& row) {
        if (wanted(id)) {
            std::ranges::for_each(columns, [&](const auto& column) { column(id, {row, outcome.data}); });
            row.end_row();
        }
    };
    support::write_csv(file, std::string_view(header.str()).substr(0, header.str().size() - 1), rows, raw,
                       outcome.parallel, format, outcome.data.shards);
}

bool every_row(std::size_t /*row*/) {
    return true;
}

}  // namespace

void write_labels(support::OutputFile& file, const Outcome& outcome, bool raw) {
    const auto wanted = [&](std::size_t item) { return outcome.removed.empty() || !outcome.removed[item]; };
    write_columns(file, outcome, raw, outcome.data.items.size(), wanted,
                  [&](const auto& add) { label_columns(outcome, add); });
}

void write_queue(support::OutputFile& file, const Outcome& outcome, bool raw) {
    const std::vector<Queued> queue = queue_items(outcome);
    write_columns(file, outcome, raw, queue.size(), every_row, [&](const auto& add) { queue_columns(queue, add); });
}

void write_audit(support::OutputFile& file, const Outcome& outcome, bool raw,
                 std::span<const crowdsage::DrawnItem> drawn) {
    write_columns(file, outcome, raw, drawn.size(), every_row, [&](const auto& add) { audit_columns(drawn, add); });
}

void write_counts(support::OutputFile& file, const Outcome& outcome, bool raw,
                  std::span<const crowdsage::TaxonCount> counts, const support::Strata& strata) {
    write_columns(file, outcome, raw, counts.size(), every_row, [&](const auto& add) {
        for (std::size_t column = 0; column < strata.columns.size(); ++column) {
            add(strata.columns[column].c_str(),
                [&, column](std::size_t row) { return strata.cells[counts[row].stratum][column]; });
        }
        count_columns(counts, add);
    });
}

void write_changes(support::OutputFile& file, const Outcome& outcome, bool raw,
                   std::span<const std::optional<std::string>> previous) {
    const auto has_changed = [&](std::size_t item) {
        return previous[item] && *previous[item] != outcome.data.name(outcome.decisions[item].label);
    };
    write_columns(file, outcome, raw, previous.size(), has_changed, [&](const auto& add) {
        label_columns(outcome, [&](const char* name, auto cell) {
            add(name, cell);
            if (std::string_view(name) == "item") {
                add("previous", [&](std::size_t item) { return *previous[item]; });
            }
        });
    });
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
    write_columns(file, outcome, raw, reports.size(), every_row, [&](const auto& add) {
        add("annotator", [first](std::size_t row) { return static_cast<crowdsage::AnnotatorId>(first + row); });
        annotator_columns(outcome, reports, add);
    });
}

void write_explanations(support::OutputFile& file, const Outcome& outcome, bool raw) {
    constexpr int decimals = 3;
    const support::Dataset& data = outcome.data;
    const auto format = [&](std::size_t id, support::CsvWriter& row) {
        const auto item = static_cast<crowdsage::ItemId>(id);
        const crowdsage::Explanation why = explain(outcome.inference, data.evidence, item);
        for (const auto& [source, log_odds, annotator, vote] : effects_in(why)) {
            if (source == "adjustment" && std::abs(log_odds) < 0.001) {
                continue;
            }
            row.name(data.items, item).name(data.classes, why.winner).name(data.classes, why.runner_up).text(source);
            vote.empty() ? row.text("") : row.name(data.annotators, annotator);
            CellWriter{row, data}(vote);
            row.rounded(log_odds, decimals).text(why.nobody_voted_for_winner ? "yes" : "no").end_row();
        }
    };
    support::write_csv(file, "item,label,runner_up,source,annotator,vote,log_odds,nobody_voted_for_winner",
                       data.classes.size() > 0 ? data.items.size() : 0, raw, outcome.parallel, format, data.shards);
}

}  // namespace aggregate
