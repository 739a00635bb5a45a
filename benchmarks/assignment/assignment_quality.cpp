// Each method's share of the exact optimum of the paper's linear objective, on a folder's priors and quiz answers.

#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <cmath>
#include <crowdsage/assignment/assign.hpp>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "support/dataset.hpp"
#include "support/text/messages.hpp"

namespace {

using namespace crowdsage;
using support::Scalar;

/// Min-cost flow from a source through items and annotators, over all pairs and without the library's index.
double exact_optimum(const DistributionTable<Scalar>& priors, const Skills<Scalar>& skills,
                     const AssignmentOptions& options) {
    constexpr double unit = 1e9;
    const auto items = static_cast<int>(priors.items());
    const int source = items + static_cast<int>(skills.annotators());
    std::vector<std::pair<int, int>> arcs;  // In rising order of their first node.
    std::vector<std::pair<std::size_t, double>> limits_and_gains;
    const auto connect = [&](int from, int to, std::size_t limit, double gain) {
        arcs.emplace_back(from, to);
        limits_and_gains.emplace_back(limit, gain);
    };
    for (int item = 0; item < items; ++item) {
        for (int node = items; node < source; ++node) {
            const double success =
                success_probability(priors[static_cast<ItemId>(item)], skills, static_cast<AnnotatorId>(node - items));
            if (success >= options.min_success) {
                connect(item, node, 1, success);
            }
        }
    }
    for (int node = items; node < source; ++node) {
        connect(node, source, options.per_annotator, 0);
    }
    for (int item = 0; item < items; ++item) {
        connect(source, item, options.per_item, 0);
    }
    lemon::StaticDigraph graph;
    graph.build(source + 1, arcs.begin(), arcs.end());
    struct ArcMap {
        std::vector<long> values;
        long operator[](lemon::StaticDigraph::Arc arc) const { return values[lemon::StaticDigraph::index(arc)]; }
    };
    ArcMap limits;
    ArcMap costs;
    for (const auto& [limit, gain] : limits_and_gains) {
        limits.values.push_back(static_cast<long>(limit));
        costs.values.push_back(-std::lround(gain * unit));
    }
    lemon::NetworkSimplex<lemon::StaticDigraph, long, long> simplex(graph);
    simplex.upperMap(limits).costMap(costs).run();
    return static_cast<double>(-simplex.totalCost()) / unit;
}

void compare(const std::string& folder) {
    const support::Dataset data =
        support::load({.priors = {folder + "/priors.csv"}, .quiz_answers = folder + "/quiz_answers.csv"});
    const Skills<Scalar> skills{ConfusionTensor<Scalar>(data.evidence)};
    std::vector<ItemId> items;
    while (items.size() < data.evidence.items()) {
        items.push_back(static_cast<ItemId>(items.size()));
    }
    std::puts("| min_success | per_annotator | Optimum | greedy | coverage | optimal | random |");
    std::puts("|---|---|---|---|---|---|---|");
    for (const double min_success : {0.9, 0.7, 0.5, 0.2}) {
        for (const std::size_t per_annotator : {20, 3}) {
            AssignmentOptions options{.per_annotator = per_annotator, .min_success = min_success};
            const double optimum = exact_optimum(data.evidence.priors(), skills, options);
            std::printf("| %.1f | %zu | %.1f |", min_success, per_annotator, optimum);
            for (const auto method : {AssignmentMethod::greedy, AssignmentMethod::coverage, AssignmentMethod::optimal,
                                      AssignmentMethod::random}) {
                options.method = method;
                const auto result = assign(data.evidence.priors(), items, VoteTable(data.evidence), skills, options);
                // The random method ignores min_success, so only its pairs that meet it count.
                double objective = 0;
                for (const auto& pair : result.assignments) {
                    objective += pair.success >= min_success ? pair.success : 0;
                }
                std::printf(" %.1f%% (%.0f) |", optimum > 0 ? 100 * objective / optimum : 100, result.coverage);
            }
            std::puts("");
        }
    }
    std::puts("\nShares of the optimum, and in brackets the expected number of items with a right vote.");
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_program("assignment_quality", [&] {
        if (argc != 2) {
            support::refuse("give one folder that holds priors.csv and quiz_answers.csv");
        }
        compare(argv[1]);
    });
}
