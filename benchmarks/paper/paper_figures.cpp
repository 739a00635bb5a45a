// Our versions of the paper's Figs. 8, 10, 12, 13 and 15 and Table I, from simulated annotators.

#include <array>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/evaluation/confidence.hpp>
#include <crowdsage/evaluation/significance.hpp>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "study.hpp"

namespace {

using namespace crowdsage;
using namespace study;
using plant_game::Outcome;
using plant_game::Played;
using support::fixed;
using support::join;

/// The three scenarios under the paper's policy, and then the last one under the library's defaults.
struct Run {
    plant_game::World world{{.items = 0}};
    std::vector<Outcome> outcomes{};

    [[nodiscard]] const Played& paper() const { return outcomes[2].played; }
    [[nodiscard]] const Played& ours() const { return outcomes[3].played; }
};
using Runs = std::vector<Run>;

Run run_seed(const plant_game::World& world, const SimulationOptions& defaults) {
    Run run{world};
    SimulationOptions options = defaults;
    options.policy = paper_policy(options.policy);
    for (const auto scenario : {Scenario::untrained_random, Scenario::trained_random, Scenario::trained_assigned}) {
        options.scenario = scenario;
        run.outcomes.push_back(plant_game::judge(world, plant_game::play(world, options), 1));
    }
    run.outcomes.push_back(plant_game::judge(world, plant_game::play(world, defaults), 1));
    return run;
}

std::string p_value(const PairedTest& test) {
    return test.p_value < 1e-4 ? "p < 0.0001" : "p = " + fixed(test.p_value, test.p_value < 0.01 ? 4 : 2);
}

void learning(const Runs& runs) {
    print_header("Learning, in percent (trained-assigned, the paper's policy)", {"Figure", "Paper", "Simulated"});
    const auto print = [&](const char* name, const char* paper, const std::function<double(const Played&)>& read) {
        print_row({name, paper, Sample(runs, [&](const Run& run) { return read(run.paper()); }).percent()});
    };
    print("First example of a species (Fig. 13)", "68", [](auto& game) { return game.by_examples_seen[0].accuracy(); });
    print("Tenth example (Fig. 13's end)", "84", [](auto& game) { return game.by_examples_seen[9].accuracy(); });
    print("Question 30 (Fig. 10)", "82", [](auto& game) { return game.by_question[29].accuracy(); });
    print("Question 90 (Fig. 12)", "nearly 90", [](auto& game) { return game.by_question[89].accuracy(); });
    print("Votes that follow retraining", "13", [](auto& game) {
        return static_cast<double>(game.retrained_votes.total) / static_cast<double>(game.stages.back().votes.total);
    });
    print("Right among those", "90.7", [](auto& game) { return game.retrained_votes.accuracy(); });
}

void figure_8(const Runs& runs, const Arguments& arguments) {
    std::vector<std::string> header{"Scenario", "Votes", "Paper's individual"};
    header.insert(header.end(), plant_game::method_names.begin(), plant_game::method_names.end());
    print_header("Fig. 8: accuracy in percent", header);
    const std::array paper{"2.5", "37", "80", ""};
    const auto sample = [&](std::size_t scenario, std::size_t method) {
        return Sample(runs, [&](const Run& run) { return run.outcomes[scenario].accuracies[method]; });
    };
    std::vector<std::vector<double>> means(paper.size());
    for (std::size_t scenario = 0; scenario < paper.size(); ++scenario) {
        const Sample votes(runs,
                           [&](const Run& run) { return run.outcomes[scenario].played.stages.back().votes.total; });
        std::vector<std::string> cells{
            std::string(scenario < 3 ? plant_game::scenario_names[scenario] : "the same, default policy"),
            votes.count(), paper[scenario]};
        for (std::size_t method = 0; method < plant_game::method_names.size(); ++method) {
            cells.push_back(sample(scenario, method).percent());
            means[scenario].push_back(sample(scenario, method).mean());
        }
        print_row(cells);
    }
    std::printf("\nPaired t-tests of single votes over seeds: training %s, assignment %s\n",
                p_value(paired_t_test(sample(1, 1).values, sample(0, 1).values)).c_str(),
                p_value(paired_t_test(sample(2, 1).values, sample(1, 1).values)).c_str());
    means.pop_back();
    save_plot(arguments, "scenarios.svg", plant_game::accuracy_plot(means));
}

/// One method's average precision on each item of all seeds that got this many votes; 5 stands for more too.
std::vector<double> precisions(const Runs& runs, Method method, std::size_t votes) {
    std::vector<double> all;
    for (const Run& run : runs) {
        const VoteTable table(run.ours().evidence);
        std::vector<TrueLabel> truth = true_labels(run.world.truth());
        std::erase_if(truth,
                      [&](TrueLabel known) { return std::min<std::size_t>(table[known.item].size(), 5) != votes; });
        const auto scores = average_precisions(run.outcomes.back().posteriors[static_cast<std::size_t>(method)], truth);
        all.insert(all.end(), scores.begin(), scores.end());
    }
    return all;
}

void table_1(const Runs& runs) {
    print_header("Table I: mean average precision (default policy), with paired t-tests over items against vibcc2",
                 {"Votes", "Items", "vibcc2", "vibcc", "majority", "pooled", "Paper: VIBCC2, VIBCC, MV"});
    const std::array paper{"", "0.864, 0.853 (p = 0.02), 0.850 (p = 0.0025)",
                           "0.884, 0.873 (p = 0.012), 0.831 (p < 0.0001)", "0.857, 0.857 (ns), 0.748 (p < 0.0001)",
                           "0.848, 0.844 (ns), 0.752 (p < 0.0001)"};
    for (std::size_t votes = 1; votes <= paper.size(); ++votes) {
        const std::vector<double> base = precisions(runs, Method::vibcc2, votes);
        std::vector<std::string> cells{votes < 5 ? join(votes) : "5 to 8", join(base.size()),
                                       fixed(Sample(base, std::identity()).mean(), 3)};
        for (const Method method : {Method::vibcc, Method::majority, Method::pooled}) {
            const std::vector<double> scores = precisions(runs, method, votes);
            cells.push_back(join(fixed(Sample(scores, std::identity()).mean(), 3), " (",
                                 p_value(paired_t_test(scores, base)), ")"));
        }
        cells.emplace_back(paper[votes - 1]);
        print_row(cells);
    }
}

void figure_15(const Runs& runs, const Arguments& arguments) {
    print_header("Fig. 15: precision at 90% recall, in percent", {"Labels", "Paper", "Simulated"});
    std::vector<html::Series> curves;
    const auto print = [&](const char* name, const char* paper,
                           const std::function<const plant_game::Table&(const Run&)>& table) {
        const Sample precision(runs, [&](const Run& run) {
            return precision_at_recall(precision_recall_curve(table(run), true_labels(run.world.truth())), 0.9);
        });
        print_row({name, paper, precision.percent()});
        curves.push_back(mean_series(
            runs, [&](const Run& run) { return plant_game::precision_series(name, run.world, table(run)); }));
    };
    print("classifier", "85", [](const Run& run) -> auto& { return run.world.priors(); });
    print("the paper's policy", "98", [](const Run& run) -> auto& { return run.paper().posterior; });
    print("default policy", "", [](const Run& run) -> auto& { return run.ours().posterior; });
    save_plot(arguments, "precision_recall.svg",
              html::line_plot({"Precision of the surest labels (simulated)", "Recall", "Precision"}, curves));
}

void run(const Arguments& arguments) {
    const Runs runs = for_seeds<Run>(arguments, run_seed);
    std::printf("Simulated annotators; mean ± standard deviation over %zu seeds.\n", runs.size());
    learning(runs);
    figure_8(runs, arguments);
    table_1(runs);
    figure_15(runs, arguments);
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_command("Prints the paper's results beside those of the simulation.", {argv, argv + argc},
                                describe, run);
}
