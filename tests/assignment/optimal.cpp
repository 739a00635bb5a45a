// Boost before 1.81 uses std::unary_function, which libc++ has dropped.
#define BOOST_NO_CXX98_FUNCTION_BASE

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/successive_shortest_path_nonnegative_weights.hpp>
#include <cmath>
#include <crowdsage/assignment/assign.hpp>
#include <cstddef>

#include "assignment/problems.hpp"
#include "support/catch.hpp"

using namespace crowdsage;

namespace {

using FlowTraits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;
using FlowGraph = boost::adjacency_list<
    boost::vecS, boost::vecS, boost::directedS, boost::no_property,
    boost::property<boost::edge_capacity_t, long,
                    boost::property<boost::edge_residual_capacity_t, long,
                                    boost::property<boost::edge_reverse_t, FlowTraits::edge_descriptor,
                                                    boost::property<boost::edge_weight_t, double>>>>>;

/// The linear objective's optimum by min-cost flow. A pair costs 1 - f and an item's unused place costs 1.
double exact_optimum(const testing::RandomBatch<>& batch, const AssignmentOptions& options) {
    // Costs are whole numbers, so sums are exact, held as double, since Boost adds up the largest value of the type.
    constexpr double unit = 1e9;
    const testing::Ledger room(batch, options);
    const std::size_t items = room.items.size();
    const std::size_t source = items + room.annotators.size();
    const std::size_t sink = source + 1;
    FlowGraph graph(sink + 1);
    const auto connect = [&](std::size_t from, std::size_t to, std::size_t capacity, double cost) {
        const auto forward = add_edge(from, to, graph).first;
        const auto back = add_edge(to, from, graph).first;
        put(boost::edge_capacity, graph, forward, static_cast<long>(capacity));
        put(boost::edge_weight, graph, forward, cost);
        put(boost::edge_weight, graph, back, -cost);
        put(boost::edge_reverse, graph, forward, back);
        put(boost::edge_reverse, graph, back, forward);
    };
    double places = 0;
    for (std::size_t item = 0; item < items; ++item) {
        connect(source, item, room.items[item], 0);
        connect(item, sink, room.items[item], unit);
        places += static_cast<double>(room.items[item]);
        for (std::size_t id = 0; id < room.annotators.size(); ++id) {
            if (batch.allowed(item, id, options.min_success)) {
                connect(item, items + id, 1, std::round((1 - options.utility(batch.success(item, id))) * unit));
            }
        }
    }
    for (std::size_t id = 0; id < room.annotators.size(); ++id) {
        connect(items + id, sink, room.annotators[id], 0);
    }
    boost::successive_shortest_path_nonnegative_weights(graph, source, sink);
    double cost = 0;
    for (const auto edge : boost::make_iterator_range(edges(graph))) {
        const long flow = get(boost::edge_capacity, graph, edge) - get(boost::edge_residual_capacity, graph, edge);
        cost += static_cast<double>(std::max(flow, 0L)) * get(boost::edge_weight, graph, edge);
    }
    return (places * unit - cost) / unit;
}

}  // namespace

TEST_CASE("The optimal method has at least 99% of the optimum from min-cost flow") {
    // Too few items, a balance, and too few annotators; then f as is, steep and flat.
    const std::size_t items = GENERATE(3, 10, 40, 100);
    const double power = GENERATE(1.0, 8.0, 0.0);
    AssignmentOptions options{.method = AssignmentMethod::optimal,
                              .min_success = GENERATE(0.0, 0.4, 0.7),
                              .utility = [power](double success) { return std::pow(success, power); }};
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        const testing::RandomBatch batch({.classes = 8, .items = items, .annotators = 16}, seed);
        const double optimum = exact_optimum(batch, options);
        const double reached = batch.solve(options).objective;
        CHECK(reached >= 0.99 * optimum);
        CHECK(reached <= optimum + 1e-6);
    }
}
