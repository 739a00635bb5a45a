// What aggregate says of its labels when it is given the truth. The first process does the scoring.

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/evaluation/confidence.hpp>
#include <crowdsage/evaluation/taxa.hpp>
#include <string>
#include <utility>
#include <vector>

#include "aggregate/outcome.hpp"
#include "support/text/messages.hpp"

namespace aggregate {
namespace {

using crowdsage::ItemId;
using crowdsage::TrueLabel;
using support::join;
using support::tell;
using Probabilities = crowdsage::DistributionTable<support::Scalar>;

/// All shards' values on the first, and none on the others.
template <class Value>
std::vector<Value> collect(std::vector<Value> own, const crowdsage::Communicator& shards) {
    std::vector<std::vector<Value>> parts(shards.shards());
    parts[0] = std::move(own);
    parts = shards.route(std::move(parts));
    std::for_each(parts.begin() + 1, parts.end(),
                  [&](const std::vector<Value>& part) { parts[0].insert(parts[0].end(), part.begin(), part.end()); });
    return std::move(parts[0]);
}

/// All shards' true labels on the first shard, with their items numbered from 0.
std::vector<TrueLabel> collect_truth(const std::vector<TrueLabel>& own, const crowdsage::Communicator& shards) {
    std::vector<TrueLabel> all = collect(own, shards);
    for (std::size_t place = 0; place < all.size(); ++place) {
        all[place].item = static_cast<ItemId>(place);
    }
    return all;
}

/// And for those items' rows. One more class, with probability 0, stands for true labels that no input has.
Probabilities collect_rows(const Probabilities& table, const std::vector<TrueLabel>& truth,
                           const crowdsage::Communicator& shards) {
    std::vector<Probabilities::Entry> entries;
    std::vector<std::size_t> sizes;
    for (const TrueLabel& known : truth) {
        const auto listed = table[known.item].listed();
        entries.insert(entries.end(), listed.begin(), listed.end());
        entries.push_back({static_cast<crowdsage::ClassId>(table.classes()), 0});
        sizes.push_back(listed.size() + 1);
    }
    entries = collect(std::move(entries), shards);
    sizes = collect(std::move(sizes), shards);
    Probabilities rows(sizes.size(), table.classes() + 1);
    for (std::size_t item = 0, start = 0; item < sizes.size(); start += sizes[item++]) {
        rows.set(static_cast<ItemId>(item), std::span(entries).subspan(start, sizes[item]));
    }
    return rows;
}

void tell_row(const std::array<std::string, 7>& cells) {
    constexpr std::array<std::size_t, 7> widths{10, 10, 14, 8, 19, 11, 11};
    std::string line = cells[0] + std::string(widths[0] - cells[0].size(), ' ');
    for (std::size_t i = 1; i < cells.size(); ++i) {
        line.append(widths[i] - cells[i].size(), ' ').append(cells[i]);
    }
    tell(line);
}

void tell_score(const std::string& name, const Probabilities& table, const std::vector<support::Decision>& decisions,
                const std::vector<TrueLabel>& own_truth, const crowdsage::Communicator& shards) {
    std::size_t right = 0;
    std::size_t validated = 0;
    std::size_t validated_right = 0;
    for (const auto& [item, label] : own_truth) {
        const support::Decision& decision = decisions[index(item)];
        const bool is_validated = decision.status == crowdsage::LabelStatus::validated;
        right += decision.label == label ? 1 : 0;
        validated += is_validated ? 1 : 0;
        validated_right += is_validated && decision.label == label ? 1 : 0;
    }
    right = shards.sum(right);
    validated = shards.sum(validated);
    validated_right = shards.sum(validated_right);
    const Probabilities rows = collect_rows(table, own_truth, shards);
    const std::vector<TrueLabel> truth = collect_truth(own_truth, shards);
    const auto share = [](std::size_t part, std::size_t whole) {
        return whole > 0 ? support::fixed(static_cast<double>(part) / static_cast<double>(whole)) : "-";
    };
    if (shards.shard() == 0) {
        tell_row({name, share(right, truth.size()), support::fixed(macro_recall(rows, truth)),
                  support::fixed(mean_average_precision(rows, truth)), support::fixed(calibration_error(rows, truth)),
                  share(validated, truth.size()), share(validated_right, validated)});
    }
}

void tell_taxon_scores(const Outcome& outcome, std::vector<TrueLabel> own_truth) {
    constexpr std::size_t most_ranks = 3;
    const crowdsage::Communicator& shards = outcome.data.shards;
    const auto figure = [](double value) { return std::isnan(value) ? "-" : support::fixed(value); };
    const crowdsage::Taxonomy& taxonomy = outcome.data.evidence.taxonomy();
    std::vector<crowdsage::Taxon> taxa(own_truth.size());
    std::ranges::transform(own_truth, taxa.begin(),
                           [&](const TrueLabel& known) { return (*outcome.taxa)[index(known.item)].taxon; });
    taxa = collect(std::move(taxa), shards);
    const crowdsage::TaxonScores scores = score_taxa(taxa, taxonomy, collect_truth(own_truth, shards));
    tell(join("\ntaxa of ", outcome.options.method, ": named ", figure(scores.named), ", right ", figure(scores.right),
              ", depth ", figure(scores.depth), "; hierarchical precision ", figure(scores.precision), ", recall ",
              figure(scores.recall)));
    // A true label that no input has is in no group.
    std::erase_if(own_truth, [&](const TrueLabel& known) { return index(known.label) >= taxonomy.classes(); });
    std::size_t before = taxonomy.classes();
    for (std::size_t rank = 1; rank <= most_ranks; ++rank) {
        const auto ranked = at_rank(outcome.inference.posterior, taxonomy, own_truth, rank);
        if (const std::size_t among = ranked.taxa.size(); among < std::exchange(before, among)) {
            const Probabilities rows = collect_rows(ranked.table, ranked.truth, shards);
            const std::vector<TrueLabel> truth = collect_truth(ranked.truth, shards);
            tell(join("at rank ", rank, ", among ", among, ": accuracy ", figure(accuracy(rows, truth)),
                      ", calibration error ", figure(calibration_error(rows, truth))));
        }
    }
}

}  // namespace

void tell_scores(const Outcome& outcome) {
    const support::Dataset& data = outcome.data;
    std::vector<TrueLabel> truth = crowdsage::true_labels(data.truth);
    const std::size_t known = data.shards.sum(
        std::erase_if(truth, [&](const TrueLabel& label) { return data.evidence.known(label.item).has_value(); }));
    const std::size_t scored = data.shards.sum(truth.size());
    if (scored == 0 || data.classes.size() == 0) {
        tell("warning: nothing is scored, since no item with evidence has a true label that is not also known");
        return;
    }
    tell(join("\nscores on ", support::counted(scored, "item"), " with a true label",
              known > 0 ? join(", leaving out ", known, " known") : "", ":"));
    tell_row({"", "accuracy", "macro recall", "MAP", "calibration error", "validated", "precision"});
    tell_score(outcome.options.method, outcome.inference.posterior, outcome.decisions, truth, data.shards);
    const auto tell_baseline = [&](const std::string& name, const Probabilities& table) {
        tell_score(name, table, decide_all(data, table, outcome.options.threshold, outcome.parallel), truth,
                   data.shards);
    };
    if (outcome.options.method != "majority") {
        const support::LabellingOptions majority{.method = "majority", .shards = data.shards};
        tell_baseline("majority", support::infer_labels(data.evidence, majority, outcome.parallel.threads()).posterior);
    }
    if (data.classified) {
        tell_baseline("classifier", data.evidence.priors());
    }
    if (outcome.taxa) {
        tell_taxon_scores(outcome, std::move(truth));
    }
}

}  // namespace aggregate
