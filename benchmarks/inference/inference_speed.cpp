// One measurement on simulated evidence, as a line of JSON, or that evidence as files. benchmarks/sweep.py drives it.

#include <algorithm>
#include <chrono>
#include <crowdsage/inference/infer.hpp>
#include <exception>
#include <fstream>
#include <iostream>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "dense_vibcc.hpp"
#include "large_array.hpp"
#include "workload.hpp"

namespace {

using benchmarks::Workload;
using crowdsage::ItemId;

double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double accuracy_of(const Workload& work, const auto& label_of) {
    double right = 0;
    for (std::uint32_t item = 0; item < work.truth.size(); ++item) {
        right += label_of(item) == index(work.truth[item]) ? 1 : 0;
    }
    return right / static_cast<double>(work.truth.size());
}

/// No iteration can be faster than this: one pass in order that reads a float and writes one for each pair of a vote
/// and a candidate class. Its arrays are on large pages, as the library's are.
double floor_seconds(std::size_t pairs, const crowdsage::Parallel& parallel) {
    const auto given = support::large_array<float>(pairs, 1);
    auto written = support::large_array<float>(pairs, 0);
    double best = std::numeric_limits<double>::infinity();
    for (int pass = 0; pass < 5; ++pass) {
        const double start = now();
        parallel.for_ranges(pairs, 1U << 16U, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            std::transform(&given[begin], given.data() + end, &written[begin],
                           [](float value) { return value * 0.5F; });
        });
        best = std::min(best, now() - start);
    }
    return best;
}

void time_method(const Workload& work, crowdsage::Method method, std::size_t threads) {
    std::vector<double> ends;
    const double start = now();
    auto result =
        infer(work.evidence, {.method = method, .threads = threads, .progress = [&](const crowdsage::Progress&) {
                                  ends.push_back(now());
                                  return true;
                              }});
    std::cout << R"({"seconds": )" << now() - start << R"(, "iterations": )" << result.iterations << R"(, "accuracy": )"
              << accuracy_of(work,
                             [&](std::uint32_t item) { return index(result.posterior[ItemId{item}].top().label); });
    if (ends.size() > 1) {
        std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
        std::size_t pairs = 0;
        const crowdsage::VoteTable votes(work.evidence);
        for (std::uint32_t item = 0; item < votes.items(); ++item) {
            pairs += votes[ItemId{item}].size() * result.posterior[ItemId{item}].listed().size();
        }
        result = {};  // The floor's arrays must not raise the peak memory.
        std::cout << R"(, "iteration_seconds": )" << *std::min_element(ends.begin() + 1, ends.end())
                  << R"(, "floor_seconds": )" << floor_seconds(pairs, crowdsage::Parallel(threads));
    }
    std::cout << "}\n";
}

void time_dense(const Workload& work) {
    const double start = now();
    const benchmarks::DenseResult result = benchmarks::dense_vibcc(work.evidence);
    std::cout << R"({"seconds": )" << now() - start << R"(, "iterations": )" << result.iterations << R"(, "accuracy": )"
              << accuracy_of(work,
                             [&](std::uint32_t item) {
                                 std::size_t label = 0;
                                 result.posterior.col(item).maxCoeff(&label);
                                 return label;
                             })
              << "}\n";
}

void write_files(const Workload& work, const std::string& folder) {
    const auto open = [&](const char* name, const char* header) {
        std::ofstream file;
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file.open(folder + "/" + name);
        file.precision(4);
        file << header << '\n';
        return file;
    };
    auto votes = open("votes.csv", "item,annotator,label");
    auto priors = open("priors.csv", "item,label,probability");
    auto truth = open("truth.csv", "item,label");
    const crowdsage::VoteTable table(work.evidence);
    for (std::uint32_t item = 0; item < table.items(); ++item) {
        for (const crowdsage::Vote& vote : table[ItemId{item}]) {
            votes << item << ',' << index(vote.annotator) << ',' << index(vote.label) << '\n';
        }
        for (const auto& entry : work.evidence.priors()[ItemId{item}].listed()) {
            priors << item << ',' << index(entry.label) << ',' << entry.probability << '\n';
        }
        truth << item << ',' << index(work.truth[item]) << '\n';
    }
}

/// Each ten look-alikes are a genus, and each ten genera a family.
void add_shown_and_taxonomy(benchmarks::Shape& shape) {
    shape.shown = true;
    shape.steps_up = 1;
    shape.taxonomy = crowdsage::Taxonomy(shape.sizes.classes);
    crowdsage::GroupId family{};
    crowdsage::GroupId genus{};
    for (std::uint32_t label = 0; label < shape.sizes.classes; ++label) {
        family = label % 100 == 0 ? shape.taxonomy.add_group() : family;
        if (label % 10 == 0) {
            genus = shape.taxonomy.add_group();
            shape.taxonomy.set_parent(genus, family);
        }
        shape.taxonomy.set_parent(crowdsage::ClassId{label}, genus);
        shape.class_order.push_back(label);
    }
}

void run(const std::vector<std::string>& words) {
    const std::vector<std::string> works{"majority", "vibcc", "vibcc2", "pooled", "dense", "files"};
    const std::vector<std::string> shapes{"plain", "crowded-item", "busy-annotator", "shown-and-taxonomy"};
    const auto work = std::ranges::find(works, words.size() == 8 ? words[1] : "");
    if (work == works.end() || std::ranges::count(shapes, words[6]) == 0) {
        throw std::invalid_argument(
            "usage: inference_speed majority|vibcc|vibcc2|pooled|dense ITEMS CLASSES ANNOTATORS VOTES SHAPE THREADS\n"
            "       inference_speed files ITEMS CLASSES ANNOTATORS VOTES SHAPE FOLDER\n"
            "SHAPE is plain, crowded-item (100,000 votes on one), busy-annotator (half of all votes from one)\n"
            "or shown-and-taxonomy (not for files)");
    }
    benchmarks::Shape shape{.sizes = {std::stoul(words[3]), std::stoul(words[2]), std::stoul(words[4])},
                            .votes = std::stoul(words[5]),
                            .crowded_item = words[6] == "crowded-item" ? 100'000U : 0,
                            .busy_annotator = words[6] == "busy-annotator"};
    if (shape.sizes.items < 1 || shape.sizes.classes < 10 || shape.sizes.annotators < 1) {
        throw std::invalid_argument("ITEMS and ANNOTATORS must be at least 1, and CLASSES at least 10");
    }
    if (words[6] == "shown-and-taxonomy") {
        add_shown_and_taxonomy(shape);
    }
    const Workload made = benchmarks::WorkloadMaker(shape).make();
    if (*work == "files") {
        write_files(made, words[7]);
    } else if (*work == "dense") {
        time_dense(made);
    } else {
        time_method(made, static_cast<crowdsage::Method>(work - works.begin()), std::stoul(words[7]));
    }
}

}  // namespace

int main(int argc, char** argv) {
    try {
        run({argv, argv + argc});
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
