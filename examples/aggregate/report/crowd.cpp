// What the crowd confuses, and how good its members are.

#include <array>
#include <cmath>
#include <crowdsage/inference/annotator_report.hpp>
#include <map>

#include "aggregate/report/sections.hpp"

namespace aggregate::report {
namespace {

using crowdsage::AnnotatorReport;

/// Fewer checked votes than this say little of an annotator.
constexpr std::size_t fewest_checked = 5;

std::string accuracy_table(const std::vector<AnnotatorReport>& reports, const std::vector<std::size_t>& judged) {
    constexpr std::array edges{1.1, 0.9, 0.8, 0.7, 0.5, 0.0};
    constexpr std::array names{"90% or more", "80% to 90%", "70% to 80%", "50% to 70%", "Below 50%"};
    std::vector<html::Row> rows;
    for (std::size_t band = 0; band < names.size() && !judged.empty(); ++band) {
        std::size_t people = 0;
        std::size_t votes = 0;
        for (const std::size_t id : judged) {
            if (*reports[id].accuracy < edges[band] && *reports[id].accuracy >= edges[band + 1]) {
                ++people;
                votes += reports[id].votes;
            }
        }
        rows.push_back({names[band], number(people), number(votes)});
    }
    return html::table({"Accuracy", "Annotators", "Their votes"}, rows);
}

std::string people_table(const support::Dataset& data, const std::vector<AnnotatorReport>& reports,
                         const std::vector<std::size_t>& ids) {
    std::vector<html::Row> rows;
    for (const std::size_t id : ids) {
        const AnnotatorReport& report = reports[id];
        const auto describe = [&](const crowdsage::MixUp& mix_up) {
            return support::join("says ", name(data.classes, index(mix_up.answer)), " for ",
                                 name(data.classes, index(mix_up.true_class)));
        };
        rows.push_back({name(data.annotators, id), report.confusions.empty() ? "" : describe(report.confusions.front()),
                        number(report.checked_votes), html::percent(*report.accuracy),
                        html::percent(report.accuracy_low) + " to " + html::percent(report.accuracy_high)});
    }
    return html::table({"Annotator", "Commonest mistake", "Checked votes", "Accuracy", "95% interval"}, rows, 2);
}

}  // namespace

std::string confused_pairs(const Outcome& outcome) {
    constexpr std::size_t most = 15;
    using Pair = std::pair<crowdsage::ClassId, crowdsage::ClassId>;
    std::map<Pair, double> against;  // The lower id comes first.
    std::vector<double> votes(outcome.data.classes.size());
    for (std::size_t item = 0; item < outcome.decisions.size(); ++item) {
        const crowdsage::ClassId label = outcome.decisions[item].label;
        for (const crowdsage::Vote& vote : outcome.votes[static_cast<crowdsage::ItemId>(item)]) {
            votes[index(label)] += vote.weight;
            if (vote.label != label) {
                against[std::minmax(label, vote.label)] += vote.weight;
            }
        }
    }
    std::vector<std::pair<Pair, double>> pairs(against.begin(), against.end());
    keep_best(pairs, most, &std::pair<Pair, double>::second);
    std::vector<html::Row> rows;
    rows.reserve(pairs.size());
    for (const auto& [pair, weight] : pairs) {
        rows.push_back({name(outcome.data.classes, index(pair.first)), name(outcome.data.classes, index(pair.second)),
                        support::join(std::round(10 * weight) / 10),
                        html::percent(weight / (votes[index(pair.first)] + votes[index(pair.second)]))});
    }
    return html::heading("The most confused pairs") +
           (rows.empty() ? html::paragraph("No vote is for another class than its item's label.")
                         : html::paragraph("A mix-up is a vote for one of the two on an item whose label is the other. "
                                           "Its share is of all votes on items with either label. ",
                                           "These ", rows.size(), " of ", number(against.size()),
                                           " pairs are the ones to teach, or to define more sharply.")) +
           html::table({"One class", "The other", "Mix-ups", "Share"}, rows, 2);
}

std::string annotators(const Outcome& outcome) {
    constexpr std::size_t most = 10;
    const auto reports =
        report_annotators(outcome.inference, outcome.data.evidence, {.threads = outcome.parallel.threads()});
    std::vector<std::size_t> judged;
    for (std::size_t id = 0; id < reports.size(); ++id) {
        if (reports[id].checked_votes >= fewest_checked && reports[id].accuracy) {
            judged.push_back(id);
        }
    }
    std::string section =
        html::heading("The annotators") +
        html::paragraph(number(judged.size()), " of ", number(reports.size()), " have the ", fewest_checked,
                        " checked votes that it takes to judge them. --annotators FILE lists everyone.") +
        accuracy_table(reports, judged);
    std::vector<std::size_t> best = judged;
    keep_best(best, judged.size() > 2 * most ? most : judged.size(),
              [&](std::size_t id) { return reports[id].accuracy_low; });
    if (best.size() == judged.size()) {
        return section + people_table(outcome.data, reports, best);
    }
    std::erase_if(judged, [&](std::size_t id) { return std::ranges::count(best, id) > 0; });
    keep_best(judged, most, [&](std::size_t id) { return -reports[id].accuracy_high; });
    return section + html::paragraph("The surest to be good, by the low end of their interval:") +
           people_table(outcome.data, reports, best) + html::paragraph("The weakest, by the high end of theirs:") +
           people_table(outcome.data, reports, judged);
}

}  // namespace aggregate::report
