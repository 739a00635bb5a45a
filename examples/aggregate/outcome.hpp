#pragma once

#include <array>
#include <crowdsage/assignment/worth.hpp>
#include <crowdsage/audit/counts.hpp>
#include <crowdsage/audit/draw.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/taxon_probability.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/precision.hpp>
#include <cstddef>
#include <optional>
#include <vector>

#include "aggregate/item_tables.hpp"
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
    /// If there are known labels: the probabilities from inference without any, and the audit of those over all shards.
    /// Its rounds are those of Dataset::drawn, or else the known labels if they can pass for a random sample.
    std::optional<crowdsage::DistributionTable<support::Scalar>> blind{};
    crowdsage::Audit audit{};
    /// If a precision was asked for. Its items, which have ids over all shards, are then the validated ones.
    std::optional<crowdsage::PrecisionClaim> claim{};
    /// Whether experts' labels have measured how often the validated labels are right.
    bool measured = false;
};

/// How the known labels are to measure the precision. Each member is the command-line option of that name.
struct Measuring {
    std::size_t folds = 0;
    std::optional<double> precision{};
};

/// Runs inference, and fills in the rest.
void label_items(Outcome& outcome, bool with_taxa, const Measuring& measuring);

/// Fills in `votes`, and completes the `decisions`: an item with no evidence has no label, and a known one has a rival.
void complete_decisions(Outcome& outcome);

/// Fills in `blind` and `audit`.
void set_up_audit(Outcome& outcome);
/// Fills in `hidden`, `measured` and `precision` once there are decisions.
void measure_precision(Outcome& outcome, const Measuring& measuring);
/// The audit of the labels that inference gave, whether or not there are known labels.
[[nodiscard]] crowdsage::Audit whole_audit(const Outcome& outcome);
/// Fills in `claim`, and validates its items and no others.
void validate_by_audit(Outcome& outcome, const crowdsage::Audit& audit, double precision);
/// The claim as sentences for a paper, or else why there is none. Then what a further round would give.
[[nodiscard]] std::string describe_claim(const crowdsage::PrecisionClaim& claim, std::size_t items);
[[nodiscard]] std::string describe_next_round(const crowdsage::PrecisionClaim& claim);

/// The next round of the audit.
[[nodiscard]] std::vector<crowdsage::DrawnItem> draw_round(const Outcome& outcome,
                                                           const crowdsage::AuditOptions& options, std::uint64_t seed);
/// The counts, with intervals if the audit allows. `notes` gets a line that says which.
[[nodiscard]] std::vector<crowdsage::TaxonCount> count_items(const Outcome& outcome,
                                                             std::span<const std::uint32_t> strata,
                                                             support::Notes& notes);
/// This shard's open and tied items, those where an expert's label is worth most first.
struct Queued {
    crowdsage::ItemId item;
    crowdsage::LabelWorth worth;
};
[[nodiscard]] std::vector<Queued> queue_items(const Outcome& outcome);

/// Each writes a whole file and does not commit the file.
void write_labels(support::OutputFile& file, const Outcome& outcome, bool raw);
void write_annotators(support::OutputFile& file, const Outcome& outcome, bool raw);
void write_explanations(support::OutputFile& file, const Outcome& outcome, bool raw);
void write_probabilities(support::OutputFile& file, const Outcome& outcome, bool raw);
void write_queue(support::OutputFile& file, const Outcome& outcome, bool raw);
void write_audit(support::OutputFile& file, const Outcome& outcome, bool raw,
                 std::span<const crowdsage::DrawnItem> drawn);
void write_counts(support::OutputFile& file, const Outcome& outcome, bool raw,
                  std::span<const crowdsage::TaxonCount> counts, const support::Strata& strata = {});
/// `previous` has each item's earlier label, or nothing if it had no row.
void write_changes(support::OutputFile& file, const Outcome& outcome, bool raw,
                   std::span<const std::optional<std::string>> previous);

/// The whole web page.
[[nodiscard]] std::string report_page(const Outcome& outcome);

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
