// How many votes the library's policy needs to match the paper's, and what each change contributes.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "study.hpp"

namespace {

using namespace crowdsage;
using namespace study;
using plant_game::Played;

constexpr std::array names{"the paper's policy", "+ useful quizzes", "+ coverage", "+ pooled, audits (default)",
                           "+ fading skills"};

/// The paper's policy with the first `changes` of those that `names` lists.
SimulationOptions with_changes(SimulationOptions options, std::size_t changes) {
    if (changes < 3) {
        options.policy = paper_policy(options.policy);
        options.policy.training = changes >= 1 ? SessionChoice::useful : options.policy.training;
        options.policy.assignment = changes >= 2 ? AssignmentMethod::coverage : options.policy.assignment;
    }
    options.fading = changes >= 4 ? exponential_fading(options.days * 86'400 / 6) : Fading();
    return options;
}

/// Only the stages are kept.
struct Run {
    /// By policy, with the whole budget, and with half the votes that the paper's policy spent of it.
    std::vector<Played> whole{};
    std::vector<Played> half{};
};

const SimulationStage& end_of(const Played& played) {
    return played.stages.back();
}

Run run_seed(const plant_game::World& world, const SimulationOptions& defaults) {
    Run run;
    for (std::size_t policy = 0; policy < names.size(); ++policy) {
        SimulationOptions options = with_changes(defaults, policy);
        run.whole.push_back({.stages = plant_game::play(world, options).stages});
        options.votes_per_item =
            static_cast<double>(end_of(run.whole[0]).votes.total) / 2 / static_cast<double>(world.items());
        run.half.push_back({.stages = plant_game::play(world, options).stages});
    }
    return run;
}

/// The votes at the first refit that matches the paper's policy's final accuracy, as a mean, or how many seeds do.
std::string votes_to_match(const std::vector<Run>& runs, std::size_t policy) {
    std::vector<std::size_t> needed;
    for (const Run& run : runs) {
        const auto& stages = run.whole[policy].stages;
        const auto matches = [&](const auto& stage) { return stage.labels.right >= end_of(run.whole[0]).labels.right; };
        if (const auto found = std::ranges::find_if(stages, matches); found != stages.end()) {
            needed.push_back(found->votes.total);
        }
    }
    return needed.size() == runs.size() ? Sample(needed, std::identity()).count()
                                        : support::join("in ", needed.size(), " of ", runs.size(), " seeds");
}

void print_table(const char* title, const std::vector<Run>& runs, std::vector<Played> Run::*games) {
    const bool whole = games == &Run::whole;
    std::vector<std::string> header{"Policy",       "Votes",     "Quiz answers",    "Right votes",
                                    "Right labels", "Validated", "Right among them"};
    header.resize(header.size() + (whole ? 1 : 0), "Votes to match the paper's policy");
    print_header(title, header);
    for (std::size_t policy = 0; policy < names.size(); ++policy) {
        const auto totals = [&](Tally SimulationStage::*tally) {
            return Sample(runs, [&](const Run& run) { return (end_of((run.*games)[policy]).*tally).total; }).count();
        };
        const auto shares = [&](Tally SimulationStage::*tally) {
            return Sample(runs, [&](auto& run) { return (end_of((run.*games)[policy]).*tally).accuracy(); }).percent();
        };
        using Stage = SimulationStage;
        std::vector<std::string> cells{
            names[policy],          totals(&Stage::votes),     totals(&Stage::quiz_answers), shares(&Stage::votes),
            shares(&Stage::labels), totals(&Stage::validated), shares(&Stage::validated)};
        cells.resize(header.size(), votes_to_match(runs, policy));
        print_row(cells);
    }
}

void run(const Arguments& arguments) {
    const auto runs = for_seeds<Run>(arguments, run_seed);
    std::printf("Simulated annotators; shares in percent, mean ± standard deviation over %zu seeds.\n", runs.size());
    print_table("With a budget of 3 votes an item", runs, &Run::whole);
    print_table("With half the votes that the paper's policy spent", runs, &Run::half);
    const auto curve = [&](const char* name, std::vector<Played> Run::*games, std::size_t policy) {
        return mean_series(runs,
                           [&](const Run& run) { return plant_game::progress_series(name, (run.*games)[policy]); });
    };
    save_plot(arguments, "policies.svg",
              html::line_plot({"Labels after each refit (simulated)", "Votes so far", "Right labels"},
                              {curve(names[0], &Run::whole, 0), curve("default policy", &Run::whole, 3),
                               curve("default policy, small budget", &Run::half, 3)}));
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_command("Compares campaign policies on one simulated crowd.", {argv, argv + argc}, describe,
                                run);
}
