#pragma once

#include <array>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/taxon_probability.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/precision.hpp>
#include <cstddef>
#include <optional>
#include <vector>

#include "support/dataset.hpp"
#include "support/labelling.hpp"
#include "support/output/output_file.hpp"

namespace aggregate {

/// What a run has read and found. On several processes, what is by item is this shard's, and all the functions below
/// that take it are collective, but for count_votes().
struct Outcome {
    support::LabellingOptions options;
    crowdsage::Parallel parallel;
    support::Dataset data;
    support::Inference inference{};
    std::vector<support::Decision> decisions{};
    crowdsage::VoteTable votes{};
    /// What the known labels say of the validated ones.
    support::Notes precision{};
    /// By item, if a taxonomy was given: the deepest taxon that reaches the threshold.
    std::optional<std::vector<crowdsage::TaxonProbability<support::Scalar>>> taxa{};
    /// How inference did on each known label, of any shard, while it was hidden.
    std::vector<crowdsage::HeldOutLabel> hidden{};
    support::Notes findings{};
    /// By item, if the items are a campaign's: those that it has removed, which get no row.
    std::vector<bool> removed{};
};

/// How the known labels are to measure the precision. Each member is the command-line option of that name.
struct Measuring {
    std::size_t folds = 0;
    std::optional<double> precision{};
};

/// Runs inference, and fills in the rest. Give `measuring` if there is a table of known labels.
void label_items(Outcome& outcome, bool with_taxa, std::optional<Measuring> measuring);

/// Fills in `votes`, and completes the `decisions`: an item with no evidence has no label, and a known one has a rival.
void complete_decisions(Outcome& outcome);

/// Fills in `hidden` and `precision` after inference. If the known labels show some threshold to reach the wanted
/// precision, it puts that threshold in the options.
void measure_precision(Outcome& outcome, const Measuring& measuring);

/// Each writes a whole file and does not commit the file.
void write_labels(support::OutputFile& file, const Outcome& outcome, bool raw);
void write_annotators(support::OutputFile& file, const Outcome& outcome, bool raw);
void write_explanations(support::OutputFile& file, const Outcome& outcome, bool raw);
void write_probabilities(support::OutputFile& file, const Outcome& outcome, bool raw);
void write_report(support::OutputFile& file, const Outcome& outcome, bool raw);

/// An item's voters, those for groups included, and the weight of the votes for its label.
struct VoteCount {
    std::size_t voters = 0;
    double for_label = 0;
};
[[nodiscard]] VoteCount count_votes(const Outcome& outcome, crowdsage::ItemId item);

/// Says on standard error how the run went and where the items stand.
void tell_summary(const Outcome& outcome);

/// What is amiss with the classifier, the voters and the labels.
[[nodiscard]] support::Notes find_warnings(const Outcome& outcome);

/// Scores the labels against the truth, beside majority vote and the classifier.
void tell_scores(const Outcome& outcome);

/// How many items of all shards have each LabelStatus.
[[nodiscard]] std::array<std::size_t, 4> count_statuses(const Outcome& outcome);

}  // namespace aggregate
