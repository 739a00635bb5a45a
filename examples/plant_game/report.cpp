#include "plant_game/report.hpp"

#include <algorithm>
#include <cmath>
#include <crowdsage/evaluation/confidence.hpp>
#include <cstddef>
#include <map>
#include <utility>

#include "html/page.hpp"
#include "support/text/messages.hpp"

namespace plant_game {
namespace {

using crowdsage::ClassId;
using html::heading;
using html::paragraph;
using html::percent;
using html::Series;
using support::join;

std::string campaign_table(std::span<const Outcome> outcomes) {
    std::vector<html::Row> rows;
    for (const Outcome& outcome : outcomes) {
        const auto& end = outcome.played.stages.back();
        rows.push_back({std::string(scenario_names[rows.size()]), join(end.quiz_answers.total), join(end.votes.total),
                        join(outcome.played.skipped), percent(end.votes.accuracy()), percent(end.labels.accuracy()),
                        join(end.validated.total), percent(end.validated.accuracy())});
    }
    return html::table(
        {"Scenario", "Quiz answers", "Votes", "Skips", "Right votes", "Right labels", "Validated", "Right among them"},
        rows);
}

/// Nothing unless the campaigns had a taxonomy.
std::string taxon_table(std::span<const Outcome> outcomes) {
    if (outcomes.back().played.evidence.taxonomy().groups() == 0) {
        return {};
    }
    std::vector<html::Row> rows;
    for (const Outcome& outcome : outcomes) {
        const auto& end = outcome.played.stages.back();
        rows.push_back({std::string(scenario_names[rows.size()]), join(end.group_votes.total),
                        percent(end.group_votes.accuracy()), join(end.taxa.total), percent(end.taxa.accuracy())});
    }
    return paragraph(
               "Unsure annotators could name a group of classes, such as a genus. An item's taxon is the deepest class "
               "or group that was validated.") +
           html::table({"Scenario", "Votes for a group", "Right among them", "Items with a taxon", "Right among them"},
                       rows);
}

/// The classifier's commonest mistakes, and how many of each the campaign still makes.
std::string mistake_table(const World& world, const Table& posterior, const support::Names& classes) {
    constexpr std::size_t shown = 10;
    struct Mistake {
        ClassId truth;
        ClassId label;
        std::size_t made = 0;
        std::size_t corrected = 0;
    };
    std::map<std::pair<ClassId, ClassId>, Mistake> counted;
    for (const auto& [item, truth] : true_labels(world.truth())) {
        if (const ClassId label = world.priors()[item].top().label; label != truth) {
            Mistake& mistake = counted.try_emplace({truth, label}, Mistake{truth, label}).first->second;
            ++mistake.made;
            mistake.corrected += posterior[item].top().label == truth ? 1 : 0;
        }
    }
    std::vector<Mistake> ranked;
    ranked.reserve(counted.size());
    for (const auto& entry : counted) {
        ranked.push_back(entry.second);
    }
    std::ranges::stable_sort(ranked, std::greater(), &Mistake::made);
    const auto name = [&](ClassId label) { return classes.size() > 0 ? classes[label] : join(index(label)); };
    std::vector<html::Row> rows;
    for (const Mistake& mistake : std::span(ranked).first(std::min(shown, ranked.size()))) {
        rows.push_back({name(mistake.truth), name(mistake.label), join(mistake.made), join(mistake.corrected)});
    }
    return html::table({"True class", "Classifier's label", "Items", "Corrected"}, rows, 2);
}

std::string terms() {
    return html::glossary({
        {"Item, class, label",
         "An item is a thing to identify, such as a photo. A class is what it can be, such as a species. Its label is "
         "the class that it is given."},
        {"Annotator, vote, skip",
         "An annotator is a player. A vote is their answer on one item, and a skip is an item that they passed over as "
         "too hard."},
        {"Campaign, scenario, policy",
         "A campaign trains annotators, hands out items and combines the votes. A scenario says which of those it "
         "does. The policy is its rules: this library's defaults, or those of the paper The Plant Game."},
        {"Seed", "The number that fixes all chance in the simulation, so that a run can be repeated."},
        {"untrained-random", "Nobody is trained, and items are handed out at random."},
        {"trained-random", "Annotators take quizzes first, and items are handed out at random."},
        {"trained-assigned",
         "Annotators take quizzes first, and get the items whose likely classes they have learned."},
        {"Training session, quiz answer",
         "A session is a run of questions on a few look-alike classes. Each shows an example whose class is known, "
         "takes an answer and corrects it."},
        {"classifier", "A program that scores each item's classes without any votes. Its label is its best class."},
        {"individual", "One vote on its own."},
        {"majority", "The class with the most votes."},
        {"vibcc, vibcc2",
         "The paper's two methods, which weigh each vote by what its annotator confuses. The second allows for the "
         "choices that each quiz had on offer."},
        {"pooled",
         "This library's default method. It also shares what it learns between annotators, and allows for items that "
         "mislead everyone."},
        {"Refit", "Working out all labels afresh from the votes so far."},
        {"Validated",
         "A label whose probability has reached the campaign's threshold of 99%, so that the item gets no more votes."},
        {"Accuracy, right, success",
         "The share of labels, votes or answers that name the true class, which the simulation knows."},
        {"Precision, recall",
         "Take only the surest labels. Recall is the share of all items that are then taken and right, and precision "
         "is the share of those taken that are right."},
    });
}

std::string learning_plot(const html::Captions& captions, const std::vector<crowdsage::Tally>& tallies, double first) {
    Series series{std::string(scenario_names.back())};
    for (const crowdsage::Tally& tally : tallies) {
        series.points.push_back({first++, tally.accuracy()});
    }
    return html::line_plot(captions, {series});
}

}  // namespace

std::string accuracy_plot(const std::vector<std::vector<double>>& accuracies) {
    std::vector<Series> series;
    for (std::size_t method = 0; method < method_names.size(); ++method) {
        series.push_back({std::string(method_names[method])});
        for (std::size_t scenario = 0; scenario < accuracies.size(); ++scenario) {
            series.back().points.push_back({static_cast<double>(scenario), accuracies[scenario][method]});
        }
    }
    return html::bar_plot({"Accuracy by scenario and method (simulated annotators)", "", "Accuracy"}, scenario_names,
                          series);
}

Series precision_series(std::string name, const World& world, const Table& table) {
    const auto curve = precision_recall_curve(table, true_labels(world.truth()));
    Series series{std::move(name)};
    for (int step = 1; step <= 50; ++step) {
        series.points.push_back({step / 50.0, precision_at_recall(curve, step / 50.0)});
    }
    return series;
}

Series progress_series(std::string name, const Played& played) {
    Series series{std::move(name)};
    for (const auto& stage : played.stages) {
        series.points.push_back({static_cast<double>(stage.votes.total), stage.labels.accuracy()});
    }
    return series;
}

std::string html_report(const World& world, std::span<const Outcome> outcomes, const std::string& setting,
                        const support::Names& classes) {
    std::vector<std::vector<double>> accuracies;
    std::vector<Series> progress;
    for (const Outcome& outcome : outcomes) {
        progress.push_back(progress_series(std::string(scenario_names[accuracies.size()]), outcome.played));
        accuracies.push_back(outcome.accuracies);
    }
    const Played& best = outcomes.back().played;
    return html::page(
        "The Plant Game, simulated",
        join(paragraph(setting, ". Every annotator is simulated. The terms are explained at the end."),
             heading("The three campaigns"), campaign_table(outcomes), taxon_table(outcomes),
             paragraph("Next, each method labels the items afresh from each campaign's votes. So pooled can differ a "
                       "little from the table, where labels stayed as they were validated."),
             accuracy_plot(accuracies),
             html::line_plot({"Labels after each refit", "Votes so far", "Right labels"}, progress),
             html::line_plot({"Precision of the surest labels", "Recall", "Precision"},
                             {precision_series("classifier", world, world.priors()),
                              precision_series(std::string(scenario_names.back()), world, best.posterior)}),
             heading("Learning"),
             learning_plot({"Success within a training session", "Question", "Right answers"}, best.by_question, 1),
             learning_plot({"Success on one class", "Examples of the class seen before", "Right answers"},
                           best.by_examples_seen, 0),
             heading("The classifier's commonest mistakes"),
             paragraph("With how many of them the trained-assigned campaign corrected."),
             mistake_table(world, best.posterior, classes), terms()));
}

}  // namespace plant_game
