// plant_game: the paper's three scenarios, each as a whole campaign with simulated annotators.

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "html/page.hpp"
#include "plant_game/game.hpp"
#include "plant_game/report.hpp"
#include "support/command_line.hpp"
#include "support/output/csv_writer.hpp"
#include "support/output/progress.hpp"
#include "support/text/messages.hpp"

namespace {

using namespace plant_game;
using html::percent;
using support::counted;
using support::join;

struct Arguments {
    struct {
        std::string priors, truth, taxonomy;
    } files;
    support::ReadOptions reading;
    crowdsage::WorldOptions world;
    crowdsage::SimulationOptions simulation;
    std::string policy = "default";
    bool genera = false;
    std::size_t settle_rank = 0;
    std::string output;
    std::string report;
};

void describe(CLI::App& app, Arguments& arguments) {
    using support::within;
    app.add_option("--items", arguments.world.items, "Simulated items")->transform(within(1, 100'000'000));
    app.add_option("--classes", arguments.world.classes, "Simulated classes")->transform(within(2, 10'000'000));
    app.add_option("--annotators", arguments.simulation.crowd.annotators, "Simulated annotators")
        ->transform(within(1, 10'000'000));
    app.add_option("--priors", arguments.files.priors, "A real classifier's item,label,probability; needs --truth")
        ->group(support::input_files);
    app.add_option("--truth", arguments.files.truth, "Its items' true classes, as item,label; no campaign sees them")
        ->group(support::input_files);
    app.add_option("--taxonomy", arguments.files.taxonomy,
                   "label,parent or species,genus,family: unsure annotators then name a genus")
        ->group(support::input_files);
    app.add_flag("--genera", arguments.genera, "The same with the genera and families of the simulated classes");
    app.add_option("--settle-rank", arguments.settle_rank, "With either, 1 settles an item once its genus is validated")
        ->transform(within(0, support::max_taxonomy_depth));
    app.add_option("--votes-per-item", arguments.simulation.votes_per_item, "Each campaign's budget")
        ->transform(within<double>(0, 1000));
    app.add_option("--policy", arguments.policy,
                   "The campaign's defaults, or the paper's random quizzes, Algorithm 1 and VIBCC2")
        ->check(support::one_of({"default", "paper"}));
    app.add_option("--output", arguments.output, "The accuracies; without it they go to standard output")
        ->group(support::output_files);
    app.add_option("--report", arguments.report, "An HTML report with plots")->group(support::output_files);
    support::add_seed(app, arguments.simulation.seed);
    add_reading(app, arguments.reading);
}

bool uses_taxonomy(const Arguments& arguments) {
    return arguments.genera || !arguments.files.taxonomy.empty();
}

/// The items that have a true class, with the classifier's probabilities.
World real_world(const Arguments& arguments, support::Names& classes) {
    if (arguments.files.priors.empty() || arguments.files.truth.empty()) {
        support::refuse("--priors and --truth go together; give both, or neither for a simulated classifier");
    }
    const crowdsage::WorldOptions usual;
    if (arguments.world.items != usual.items || arguments.world.classes != usual.classes) {
        support::refuse("--items and --classes are for a simulated classifier; with --priors the files decide them");
    }
    // Read as known labels, the true classes exist even where the classifier never lists them.
    support::Dataset data = support::load_and_tell(
        {.priors = {arguments.files.priors}, .known = {arguments.files.truth}, .taxonomy = arguments.files.taxonomy},
        arguments.reading);
    Table priors(0, data.evidence.classes());
    std::vector<crowdsage::ClassId> truth;
    for (std::uint32_t id = 0; id < data.evidence.items(); ++id) {
        if (const auto label = data.evidence.known(crowdsage::ItemId{id})) {
            priors.grow(truth.size() + 1, priors.classes());
            priors.set(static_cast<crowdsage::ItemId>(truth.size()), data.evidence.priors()[crowdsage::ItemId{id}]);
            truth.push_back(*label);
        }
    }
    if (priors.listed() == 0) {
        support::refuse("no item is in both ", arguments.files.priors, " and ", arguments.files.truth);
    }
    if (const std::size_t lacking = data.evidence.items() - truth.size(); lacking > 0) {
        support::tell(join("note: left out ", counted(lacking, "item"), " without a true class"));
    }
    classes = std::move(data.classes);
    return {std::move(priors), std::move(truth), data.evidence.taxonomy()};
}

/// Simulated items and a simulated classifier, with the classes of the taxonomy if one is given.
World invented_world(const Arguments& arguments, support::Names& classes) {
    crowdsage::WorldOptions options = arguments.world;
    options.seed = arguments.simulation.seed;
    if (arguments.files.taxonomy.empty()) {
        return World(options);
    }
    if (options.classes != crowdsage::WorldOptions().classes) {
        support::refuse("--classes does not go with --taxonomy, whose leaves are the classes");
    }
    support::Dataset data = support::load_and_tell({.taxonomy = arguments.files.taxonomy}, arguments.reading);
    if (data.classes.size() < 2) {
        support::refuse(arguments.files.taxonomy, " has ", counted(data.classes.size(), "class"), "; a game needs two");
    }
    classes = std::move(data.classes);
    return {options, data.evidence.taxonomy()};
}

Outcome play_scenario(const World& world, const Arguments& arguments, std::size_t scenario) {
    const support::ProgressLine line;
    crowdsage::SimulationOptions options = arguments.simulation;
    options.scenario = static_cast<crowdsage::Scenario>(scenario);
    options.policy = arguments.policy == "paper" ? crowdsage::paper_policy() : crowdsage::CampaignOptions{};
    options.policy.seed = options.seed;
    options.policy.settle_rank = arguments.settle_rank;
    options.use_taxonomy = uses_taxonomy(arguments);
    options.threads = arguments.reading.threads;
    options.progress = [&](const crowdsage::SimulationStage& stage) {
        line.show(join(scenario_names[scenario], ": round ", stage.round, " of ", options.rounds, ", ",
                       counted(stage.votes.total, "vote"), ", ", percent(stage.labels.accuracy()), " right"));
        return true;
    };
    return judge(world, play(world, options), options.threads);
}

void run(const Arguments& arguments) {
    support::OutputFile output(arguments.output);
    std::optional<support::OutputFile> report;
    if (!arguments.report.empty()) {
        report.emplace(arguments.report);
    }
    support::Names classes;
    const bool real = !arguments.files.priors.empty() || !arguments.files.truth.empty();
    if (arguments.genera && (real || !arguments.files.taxonomy.empty())) {
        support::refuse("--genera is for simulated classes; with files, give their tree with --taxonomy alone");
    }
    if (arguments.settle_rank > 0 && !uses_taxonomy(arguments)) {
        support::refuse("--settle-rank needs --taxonomy or --genera");
    }
    const World world = real ? real_world(arguments, classes) : invented_world(arguments, classes);
    const std::string setting =
        join(counted(world.items(), "item"), " of ", counted(world.classes(), "class"), ", ",
             counted(arguments.simulation.crowd.annotators, "annotator"), ", a ", real ? "real" : "simulated",
             " classifier, the ", arguments.policy, " policy, seed ", arguments.simulation.seed);
    support::tell("simulating " + setting);

    std::vector<Outcome> outcomes;
    support::CsvWriter rows;
    for (const std::string_view scenario : scenario_names) {
        const Outcome& outcome = outcomes.emplace_back(play_scenario(world, arguments, outcomes.size()));
        const auto& end = outcome.played.stages.back();
        support::tell(join(scenario, ": ", counted(end.quiz_answers.total, "quiz answer"), ", ",
                           counted(end.votes.total, "vote"), "; ", percent(end.labels.accuracy()),
                           " of labels right, and ", percent(end.validated.accuracy()), " of the ", end.validated.total,
                           " validated"));
        if (uses_taxonomy(arguments)) {
            support::tell(join("  ", counted(end.group_votes.total, "vote"), " named a group, ",
                               percent(end.group_votes.accuracy()), " of them rightly; ",
                               counted(end.taxa.total, "item"), " got a taxon, and ", percent(end.taxa.accuracy()),
                               " of those are right"));
        }
        for (std::size_t method = 0; method < method_names.size(); ++method) {
            const double accuracy = outcome.accuracies[method];
            rows.text(scenario).text(method_names[method]);
            rows.text(std::isnan(accuracy) ? "" : support::fixed(accuracy)).end_row();
        }
    }
    if (report) {
        report->write(html_report(world, outcomes, setting, classes));
        report->sync();
    }
    output.write("scenario,method,accuracy\n" + rows.str());
    output.sync();
    if (report) {
        report->commit();
    }
    output.commit();
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_command("Simulates The Plant Game: training, assignment and inference in a loop.",
                                {argv, argv + argc}, describe, run);
}
