#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/parallel.hpp>
#include <cstddef>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#include "plant_game/game.hpp"
#include "plant_game/report.hpp"
#include "support/command_line.hpp"
#include "support/output/output_file.hpp"
#include "support/text/messages.hpp"

// What the benchmarks of the simulated game share: options, runs over seeds, and tables in Markdown.
namespace study {

struct Arguments {
    std::size_t seeds = 5;
    std::size_t threads = 2;
    crowdsage::CrowdOptions crowd{};
    std::string plots{};
};

/// The options of a program without plots.
inline void describe_runs(CLI::App& app, Arguments& arguments) {
    using support::within;
    app.add_option("--seeds", arguments.seeds, "Worlds and crowds to average over")->transform(within(1, 1000));
    app.add_option("--threads", arguments.threads, "Seeds to run at once")->transform(within(1, 1000));
    app.add_option("--shared-error", arguments.crowd.shared_error,
                   "How strongly the classifier's mistakes draw people too")
        ->transform(within<double>(0, 100));
    app.add_option("--learning-rate", arguments.crowd.learning_rate, "How much one example teaches")
        ->transform(within<double>(0, 100));
}

inline void describe(CLI::App& app, Arguments& arguments) {
    describe_runs(app, arguments);
    app.add_option("--plots", arguments.plots, "A folder to write the plots to");
}

/// work(world, options) for each seed, where the options have that seed and the default policy.
template <class Result, class Work>
std::vector<Result> for_seeds(const Arguments& arguments, const Work& work) {
    std::vector<Result> results(arguments.seeds);
    crowdsage::Parallel(arguments.threads)
        .for_ranges(arguments.seeds, 1, [&](std::size_t seed, std::size_t /*end*/, std::size_t /*worker*/) {
            results[seed] = work(plant_game::World({.seed = seed}),
                                 {.policy = {.seed = seed}, .crowd = arguments.crowd, .seed = seed});
        });
    return results;
}

/// One figure from each seed's result.
struct Sample {
    std::vector<double> values;

    template <class Results, class Read>
    Sample(const Results& results, const Read& read) {
        for (const auto& result : results) {
            values.push_back(static_cast<double>(read(result)));
        }
    }

    [[nodiscard]] double mean() const {
        return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    }
    [[nodiscard]] std::string count() const { return support::fixed(mean(), 0); }

    /// The mean and the standard deviation, in percent.
    [[nodiscard]] std::string percent() const {
        double scatter = 0;
        for (const double value : values) {
            scatter += (value - mean()) * (value - mean());
        }
        const double deviation = std::sqrt(scatter / std::max(static_cast<double>(values.size()) - 1, 1.0));
        return support::fixed(100 * mean(), 1) + " ± " + support::fixed(100 * deviation, 1);
    }
};

inline void print_row(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) {
        std::printf("| %s ", cell.c_str());
    }
    std::puts("|");
}

inline void print_header(const char* title, const std::vector<std::string>& cells) {
    std::printf("\n%s\n\n", title);
    print_row(cells);
    print_row(std::vector<std::string>(cells.size(), "---"));
}

/// The mean of series that have the same number of points.
template <class Results, class Read>
html::Series mean_series(const Results& results, const Read& read) {
    html::Series mean = read(results.front());
    for (std::size_t i = 0; i < mean.points.size(); ++i) {
        mean.points[i] = {Sample(results, [&](const auto& result) { return read(result).points[i].x; }).mean(),
                          Sample(results, [&](const auto& result) { return read(result).points[i].y; }).mean()};
    }
    return mean;
}

inline void save_plot(const Arguments& arguments, const std::string& name, const std::string& svg) {
    if (!arguments.plots.empty()) {
        support::OutputFile file(arguments.plots + "/" + name);
        file.write(svg);
        file.commit();
    }
}

}  // namespace study
