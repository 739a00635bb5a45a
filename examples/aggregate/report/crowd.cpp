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

/// What the page says of an annotator who has enough of those.
struct Judged {
    std::size_t id;
    std::size_t votes;
    std::size_t checked_votes;
    double accuracy;
    double accuracy_low;
    double accuracy_high;
    crowdsage::MixUp commonest;  // With the count 0 if they made no mistake.
};

/// The judged annotators of all shards.
std::vector<Judged> judge_annotators(const Outcome& outcome) {
    const crowdsage::Communicator& shards = outcome.data.shards;
    const auto reports = report_annotators(outcome.inference, outcome.data.evidence,
                                           {.threads = outcome.parallel.threads(), .communicator = shards});
    auto id = static_cast<std::size_t>(shards.sum_before(reports.size()));
    std::vector<Judged> judged;
    for (const AnnotatorReport& report : reports) {
        if (report.checked_votes >= fewest_checked && report.accuracy) {
            judged.push_back({id, report.votes, report.checked_votes, *report.accuracy, report.accuracy_low,
                              report.accuracy_high,
                              report.confusions.empty() ? crowdsage::MixUp{} : report.confusions[0]});
        }
        ++id;
    }
    return shards.gather(std::move(judged));
}

std::string accuracy_table(const std::vector<Judged>& judged) {
    constexpr std::array edges{1.1, 0.9, 0.8, 0.7, 0.5, 0.0};
    constexpr std::array names{"90% or more", "80% to 90%", "70% to 80%", "50% to 70%", "Below 50%"};
    std::vector<html::Row> rows;
    for (std::size_t band = 0; band < names.size() && !judged.empty(); ++band) {
        std::size_t people = 0;
        std::size_t votes = 0;
        for (const Judged& person : judged) {
            if (person.accuracy < edges[band] && person.accuracy >= edges[band + 1]) {
                ++people;
                votes += person.votes;
            }
        }
        rows.push_back({names[band], number(people), number(votes)});
    }
    return html::table({"Accuracy", "Annotators", "Their votes"}, rows);
}

std::string people_table(const support::Dataset& data, const std::vector<Judged>& people) {
    std::vector<html::Row> rows;
    for (const Judged& person : people) {
        const std::string mistake = support::join("says ", name(data.classes, index(person.commonest.answer)), " for ",
                                                  name(data.classes, index(person.commonest.true_class)));
        rows.push_back({name(data.annotators, person.id), person.commonest.count > 0 ? mistake : "",
                        number(person.checked_votes), html::percent(person.accuracy),
                        html::percent(person.accuracy_low) + " to " + html::percent(person.accuracy_high)});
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
    votes = outcome.data.shards.sum_each(std::move(votes));
    std::vector<crowdsage::MixUp> own;
    for (const auto& [pair, weight] : std::exchange(against, {})) {
        own.push_back({pair.first, pair.second, weight});
    }
    for (const auto& [one, other, weight] : outcome.data.shards.gather(std::move(own))) {
        against[{one, other}] += weight;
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
    std::vector<Judged> judged = judge_annotators(outcome);
    std::string section =
        html::heading("The annotators") +
        html::paragraph(number(judged.size()), " of ", number(outcome.data.annotators.size()), " have the ",
                        fewest_checked,
                        " checked votes that it takes to judge them. --annotators FILE lists everyone.") +
        accuracy_table(judged);
    std::vector<Judged> best = judged;
    keep_best(best, judged.size() > 2 * most ? most : judged.size(), &Judged::accuracy_low);
    if (best.size() == judged.size()) {
        return section + people_table(outcome.data, best);
    }
    std::erase_if(judged, [&](const Judged& person) { return std::ranges::count(best, person.id, &Judged::id) > 0; });
    keep_best(judged, most, [](const Judged& person) { return -person.accuracy_high; });
    return section + html::paragraph("The surest to be good, by the low end of their interval:") +
           people_table(outcome.data, best) + html::paragraph("The weakest, by the high end of theirs:") +
           people_table(outcome.data, judged);
}

}  // namespace aggregate::report
