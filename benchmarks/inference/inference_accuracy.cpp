// Scores every method and Pl@ntNet's rule on one set of files, as lines of JSON. benchmarks/accuracy.py drives it.

#include <cmath>
#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/evaluation/confidence.hpp>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "plantnet_rule.hpp"
#include "support/dataset.hpp"
#include "support/labelling.hpp"

namespace {

/// Adds a class of probability 0, which stands for the true labels that no input names.
crowdsage::DistributionTable<float> with_unnamed_class(const crowdsage::DistributionTable<float>& table) {
    crowdsage::DistributionTable<float> wider(table.items(), table.classes() + 1);
    for (std::uint32_t item = 0; item < table.items(); ++item) {
        const auto listed = table[crowdsage::ItemId{item}].listed();
        std::vector row(listed.begin(), listed.end());
        row.push_back({static_cast<crowdsage::ClassId>(table.classes()), 0});
        wider.set(crowdsage::ItemId{item}, row);
    }
    return wider;
}

void print_scores(const std::string& method, const crowdsage::DistributionTable<float>& posterior,
                  const std::vector<crowdsage::TrueLabel>& truth) {
    const auto table = with_unnamed_class(posterior);
    std::cout << R"({"method": ")" << method << R"(", "accuracy": )" << accuracy(table, truth)
              << R"(, "calibration_error": )" << calibration_error(table, truth) << R"(, "bins": [)";
    const char* separator = "";
    for (const auto& bin : reliability_table(table, truth, {.edges = {0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1}})) {
        const bool any = bin.items > 0;
        std::cout << std::exchange(separator, ", ") << '[' << bin.items << ", " << (any ? bin.confidence : 0) << ", "
                  << (any ? bin.accuracy : 0) << ']';
    }
    std::cout << "]}\n";
}

void score_all(const support::InputFiles& files) {
    const support::Dataset data = support::load(files);
    std::vector<crowdsage::TrueLabel> truth = crowdsage::true_labels(data.truth);
    std::erase_if(truth, [&](const auto& label) { return data.evidence.known(label.item).has_value(); });
    if (data.evidence.priors().listed() > 0) {
        print_scores("classifier", data.evidence.priors(), truth);
    }
    print_scores("plantnet", benchmarks::plantnet_rule(data.evidence), truth);
    for (const char* method : {"majority", "vibcc", "vibcc2", "pooled"}) {
        print_scores(method, support::infer_labels(data.evidence, {.method = method}, 1).posterior, truth);
    }
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 6) {
        std::cerr << "usage: inference_accuracy VOTES PRIORS QUIZ_ANSWERS KNOWN TRUTH, with \"\" for a file left out\n";
        return 2;
    }
    try {
        score_all(
            {.votes = {argv[1]}, .priors = {argv[2]}, .quiz_answers = argv[3], .known = {argv[4]}, .truth = argv[5]});
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
