#pragma once

// The tables of results, each defined once. The programs and the game write them as CSV, and Python as data frames.
//
// A function calls add(name, cell) for each column, where cell(row) gives the value. The value's type says how to
// write it: an id becomes a name, and no taxon or no number an empty cell.

#include <cmath>
#include <crowdsage/inference/annotator_report.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "aggregate/outcome.hpp"

namespace aggregate {

/// A sum of votes, which is whole unless someone hesitated.
struct Weight {
    double sum;
};

/// A number of items, and the decimals that a file gives it.
struct Amount {
    std::optional<double> value;
    int decimals;
};

/// A row for each item.
void label_columns(const Outcome& outcome, const auto& add) {
    using Probability = std::optional<support::Scalar>;
    const auto item = [](std::size_t row) { return static_cast<crowdsage::ItemId>(row); };
    const auto& decisions = outcome.decisions;
    add("item", item);
    add("label", [&](std::size_t row) { return crowdsage::Taxon(decisions[row].label); });
    add("probability", [&](std::size_t row) { return Probability(decisions[row].probability); });
    add("status", [&](std::size_t row) { return decisions[row].status; });
    add("votes_for", [&, item](std::size_t row) { return Weight{count_votes(outcome, item(row)).for_label}; });
    add("votes_total", [&, item](std::size_t row) { return count_votes(outcome, item(row)).voters; });
    add("runner_up", [&](std::size_t row) { return crowdsage::Taxon(decisions[row].runner_up.label); });
    add("runner_up_probability", [&](std::size_t row) { return Probability(decisions[row].runner_up.probability); });
    if (const auto& taxa = outcome.taxa) {
        add("taxon", [&](std::size_t row) { return (*taxa)[row].taxon; });
        add("taxon_probability", [&](std::size_t row) {
            return (*taxa)[row].taxon.empty() ? std::nullopt : Probability((*taxa)[row].probability);
        });
    }
}

/// A row for each of the reports. The caller adds the annotators' names.
void annotator_columns(const Outcome& outcome, const std::vector<crowdsage::AnnotatorReport>& reports,
                       const auto& add) {
    using Report = crowdsage::AnnotatorReport;
    using Share = std::optional<double>;
    const auto member = [&]<class Cell>(const char* name, auto Report::*field, const Cell& /*type*/) {
        add(name, [&reports, field](std::size_t row) { return Cell{reports[row].*field}; });
    };
    member("votes", &Report::votes, std::size_t());
    member("checked_votes", &Report::checked_votes, std::size_t());
    member("accuracy", &Report::accuracy, Share());
    member("accuracy_low", &Report::accuracy_low, Share());
    member("accuracy_high", &Report::accuracy_high, Share());
    member("quiz_answers", &Report::quiz_answers, Weight());
    member("quiz_right", &Report::quiz_right, Weight());
    member("inattention", &Report::inattention, Share());
    add("classes_mastered", [&](std::size_t row) { return reports[row].mastered.size(); });
    add("mastered", [&](std::size_t row) { return reports[row].mastered; });
    add("confusions", [&](std::size_t row) { return reports[row].confusions; });
    if (outcome.inference.findings.accepted_share) {
        member("echo_share", &Report::echo_share, Share());
    }
    if (outcome.taxa) {
        member("group_votes", &Report::group_votes, std::size_t());
        member("group_accuracy", &Report::group_accuracy, Share());
    }
}

/// A row for each drawn item. Its label is left for the expert.
void audit_columns(std::span<const crowdsage::DrawnItem> drawn, const auto& add) {
    add("item", [drawn](std::size_t row) { return drawn[row].item; });
    add("label", [](std::size_t /*row*/) { return crowdsage::Taxon(); });
    add("chance", [drawn](std::size_t row) { return std::optional(static_cast<float>(drawn[row].chance)); });
}

/// A row for each count. The caller puts the strata's columns first.
void count_columns(std::span<const crowdsage::TaxonCount> counts, const auto& add) {
    add("label", [counts](std::size_t row) { return counts[row].taxon; });
    add("count", [counts](std::size_t row) { return Amount{counts[row].count, 2}; });
    add("low", [counts](std::size_t row) { return Amount{counts[row].low, 0}; });
    add("high", [counts](std::size_t row) { return Amount{counts[row].high, 0}; });
}

/// A row for each queued item.
void queue_columns(std::span<const Queued> queue, const auto& add) {
    add("item", [queue](std::size_t row) { return queue[row].item; });
    add("for_expert",
        [queue](std::size_t row) { return std::optional(static_cast<float>(queue[row].worth.for_expert)); });
    add("for_vote", [queue](std::size_t row) { return std::optional(static_cast<float>(queue[row].worth.for_vote)); });
}

/// One row of an explanation. Only a vote has an annotator.
struct Effect {
    std::string_view source;
    double log_odds;
    crowdsage::AnnotatorId annotator{};
    crowdsage::Taxon vote{};
};

/// The rows add up to the last.
[[nodiscard]] inline std::vector<Effect> effects_in(const crowdsage::Explanation& why) {
    std::vector<Effect> rows{{why.classified ? "classifier" : "proportions", why.prior}};
    for (const auto& [vote, log_odds] : why.votes) {
        rows.push_back({"vote", log_odds, vote.annotator, vote.label});
    }
    for (const auto& [vote, log_odds] : why.group_votes) {
        const bool denies = !vote.denied.empty();
        rows.push_back({denies ? "denial" : "vote", log_odds, vote.annotator, denies ? vote.denied : vote.group});
    }
    rows.push_back({"adjustment", why.adjustment});
    rows.push_back({"total", why.log_odds});
    return rows;
}

}  // namespace aggregate
