// How right the default policy's validated labels stay when a simulated crowd or its classifier has faults.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>

#include "study.hpp"

namespace {

using namespace crowdsage;
using namespace study;

/// A row of the table: the faults that it has, and whether the campaign is given the classes' genera and families.
struct Case {
    const char* name;
    bool accepters = false;
    bool followers = false;
    bool accounts = false;
    bool stuffing = false;
    bool lacking = false;
    bool taxonomy = false;
    bool votes_need_task = false;
};

constexpr std::array<Case, 10> rows{{
    {.name = "none"},
    {.name = "half accept suggestions", .accepters = true},
    {.name = "half follow earlier votes", .followers = true},
    {.name = "a fifth keep 3 accounts", .accounts = true},
    {.name = "the same, and cast each vote under all 3", .accounts = true, .stuffing = true},
    {.name = "the same, with `votes_need_task`", .accounts = true, .stuffing = true, .votes_need_task = true},
    {.name = "the classifier lacks a quarter of the classes", .lacking = true},
    {.name = "the same, with a taxonomy", .lacking = true, .taxonomy = true},
    {.name = "all together", .accepters = true, .followers = true, .accounts = true, .stuffing = true, .lacking = true},
    {.name = "the same, with a taxonomy and `votes_need_task`",
     .accepters = true,
     .followers = true,
     .accounts = true,
     .stuffing = true,
     .lacking = true,
     .taxonomy = true,
     .votes_need_task = true},
}};

struct Choices {
    Arguments runs{.seeds = 4};
    std::size_t row = 0;
};

void describe_choices(CLI::App& app, Choices& choices) {
    describe_runs(app, choices.runs);
    app.add_option("--row", choices.row, "Only this row of the table, from 1; 0 is all")
        ->transform(support::within(0, rows.size()));
}

struct Run {
    SimulationStage end{};
    /// The votes that took the label shown or repeated the person's own.
    std::size_t dependent_votes = 0;
};

Run run_seed(const Case& row, SimulationOptions options) {
    options.crowd.accepter_share = row.accepters ? 0.5 : 0;
    options.crowd.follower_share = row.followers ? 0.5 : 0;
    options.crowd.multi_account_share = row.accounts ? 0.2 : 0;
    options.crowd.stuffing = row.stuffing ? 1 : 0;
    options.use_taxonomy = row.taxonomy;
    options.policy.votes_need_task = row.votes_need_task;
    const plant_game::World world({.seed = options.seed, .lacking_share = row.lacking ? 0.25 : 0});
    const plant_game::Played played = plant_game::play(world, options);
    return {played.stages.back(), played.suggested_votes.total + played.repeated_votes.total};
}

void run(const Choices& choices) {
    std::printf("Simulated annotators; shares in percent, mean ± standard deviation over %zu seeds.\n",
                choices.runs.seeds);
    print_header(
        "The default policy, with a budget of 3 votes an item",
        {"Fault", "Votes", "Taken or repeated", "Right labels", "Validated", "Right among them", "Worst seed"});
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (choices.row != 0 && choices.row != row + 1) {
            continue;
        }
        const auto runs =
            for_seeds<Run>(choices.runs, [&](const plant_game::World& /*plain*/, const SimulationOptions& options) {
                return run_seed(rows[row], options);
            });
        const Sample precision(runs, [](const Run& run) { return run.end.validated.accuracy(); });
        print_row({rows[row].name, Sample(runs, [](const Run& run) { return run.end.votes.total; }).count(),
                   Sample(runs, [](const Run& run) { return run.dependent_votes; }).count(),
                   Sample(runs, [](const Run& run) { return run.end.labels.accuracy(); }).percent(),
                   Sample(runs, [](const Run& run) { return run.end.validated.total; }).count(), precision.percent(),
                   support::fixed(100 * std::ranges::min(precision.values), 1)});
        static_cast<void>(std::fflush(stdout));
    }
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_command("Runs the default policy with faults in the crowd and the classifier.",
                                {argv, argv + argc}, describe_choices, run);
}
