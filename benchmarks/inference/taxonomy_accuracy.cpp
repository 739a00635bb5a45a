// Scores the taxa of `pooled` and of iNaturalist's rule on one set of files, as lines of JSON. benchmarks/taxonomy.py
// drives it.

#include <cmath>
#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/evaluation/confidence.hpp>
#include <crowdsage/evaluation/taxa.hpp>
#include <crowdsage/inference/taxon_decision.hpp>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "inaturalist_rule.hpp"
#include "support/dataset.hpp"
#include "support/labelling.hpp"

namespace {

void print_taxa(const std::string& method, const crowdsage::TaxonScores& scores, double threshold = 0) {
    const auto number = [](double value) { return std::isnan(value) ? 0 : value; };
    std::cout << R"({"method": ")" << method << R"(", "threshold": )" << threshold << R"(, "named": )" << scores.named
              << R"(, "classes": )" << scores.classes << R"(, "right": )" << number(scores.right) << R"(, "depth": )"
              << number(scores.depth) << "}\n";
}

void score_all(const support::InputFiles& files) {
    const support::Dataset data = support::load(files);
    const crowdsage::Taxonomy& taxonomy = data.evidence.taxonomy();
    const std::vector<crowdsage::TrueLabel> truth = crowdsage::true_labels(data.truth);
    const auto posterior = support::infer_labels(data.evidence, {}, 1).posterior;
    const auto genera = at_rank(posterior, taxonomy, truth, 1);
    std::cout << R"({"method": "labels", "accuracy": )" << accuracy(posterior, truth) << R"(, "error": )"
              << calibration_error(posterior, truth) << R"(, "genus_error": )"
              << calibration_error(genera.table, genera.truth) << "}\n";
    const auto scores_at = [&](double threshold) {
        std::vector<crowdsage::Taxon> taxa;
        for (const auto& decided : decide_taxa(posterior, data.evidence, threshold)) {
            taxa.push_back(decided.taxon);
        }
        return score_taxa(taxa, taxonomy, truth);
    };
    print_taxa("pooled", scores_at(0.99), 0.99);
    for (const bool strict : {false, true}) {
        const std::string name = strict ? "strict" : "inaturalist";
        const auto rule = score_taxa(benchmarks::inaturalist_rule(data.evidence, strict), taxonomy, truth);
        print_taxa(name, rule);
        // The lowest threshold that is as often right. This is a way to compare, since it reads the truth.
        double doubt = 0.5;
        while (doubt > 1e-5 && scores_at(1 - doubt).right < rule.right) {
            doubt *= 0.9;
        }
        print_taxa("like " + name, scores_at(1 - doubt), 1 - doubt);
    }
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 6) {
        std::cerr
            << "usage: taxonomy_accuracy VOTES PRIORS QUIZ_ANSWERS TAXONOMY TRUTH, with \"\" for a file left out\n";
        return 2;
    }
    try {
        score_all(
            {.votes = {argv[1]}, .priors = {argv[2]}, .quiz_answers = argv[3], .truth = argv[5], .taxonomy = argv[4]});
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
