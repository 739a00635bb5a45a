#include <algorithm>
#include <array>
#include <charconv>
#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/evaluation/confidence.hpp>
#include <string>
#include <vector>

#include "aggregate/outcome.hpp"
#include "support/text/messages.hpp"

namespace aggregate {
namespace {

using crowdsage::ItemId;
using crowdsage::LabelStatus;
using support::counted;
using support::join;
using support::tell;

/// In the form that --fix takes.
void tell_fitted_values(const crowdsage::PooledParameters& parameters, bool has_groups) {
    constexpr std::size_t width = 100;
    std::string line = "fitted:";
    for (const crowdsage::ParameterField& field : crowdsage::parameter_fields) {
        if (field.needs_taxonomy && !has_groups) {
            continue;
        }
        std::array<char, 32> digits{};
        std::to_chars(digits.data(), digits.data() + digits.size(), parameters.*field.value, std::chars_format::general,
                      4);
        const std::string entry = join(" ", field.name, "=", digits.data());
        if (line.size() + entry.size() > width) {
            tell(line);
            line.assign(7, ' ');
        }
        line += entry;
    }
    tell(line);
}

void tell_row(const std::array<std::string, 7>& cells) {
    constexpr std::array<std::size_t, 7> widths{10, 10, 14, 8, 19, 11, 11};
    std::string line = cells[0] + std::string(widths[0] - cells[0].size(), ' ');
    for (std::size_t i = 1; i < cells.size(); ++i) {
        line.append(widths[i] - cells[i].size(), ' ').append(cells[i]);
    }
    tell(line);
}

void tell_score(const std::string& name, const crowdsage::DistributionTable<support::Scalar>& table,
                const std::vector<support::Decision>& decisions, const std::vector<crowdsage::TrueLabel>& truth) {
    std::size_t right = 0;
    std::size_t validated = 0;
    std::size_t validated_right = 0;
    // Only the scored items are copied. One more class, with probability 0, stands for true labels that no input has.
    crowdsage::DistributionTable<support::Scalar> scored(truth.size(), table.classes() + 1);
    std::vector<crowdsage::TrueLabel> renumbered;
    std::vector<crowdsage::ClassProbability<support::Scalar>> listed;
    for (const auto& [item, label] : truth) {
        const support::Decision& decision = decisions[index(item)];
        right += decision.label == label ? 1 : 0;
        validated += decision.status == LabelStatus::validated ? 1 : 0;
        validated_right += decision.status == LabelStatus::validated && decision.label == label ? 1 : 0;
        listed.assign(table[item].listed().begin(), table[item].listed().end());
        listed.push_back({static_cast<crowdsage::ClassId>(table.classes()), 0});
        renumbered.push_back({static_cast<ItemId>(renumbered.size()), label});
        scored.set(renumbered.back().item, listed);
    }
    const auto share = [](std::size_t part, std::size_t whole) {
        return whole > 0 ? support::fixed(static_cast<double>(part) / static_cast<double>(whole)) : "-";
    };
    tell_row({name, share(right, truth.size()), support::fixed(macro_recall(scored, renumbered)),
              support::fixed(mean_average_precision(scored, renumbered)),
              support::fixed(calibration_error(scored, renumbered)), share(validated, truth.size()),
              share(validated_right, validated)});
}

}  // namespace

void tell_summary(const Outcome& outcome) {
    const support::Inference& inference = outcome.inference;
    if (!inference.converged) {
        tell(join("warning: ", outcome.options.method, " had not converged after ",
                  counted(inference.iterations, "iteration")));
    } else if (inference.iterations > 0) {
        tell(join(outcome.options.method, " converged in ", counted(inference.iterations, "iteration")));
    }
    if (inference.model && outcome.data.votes > 0) {
        tell_fitted_values(inference.model->parameters(), outcome.data.groups.size() > 0);
    }
    const auto count = [&](LabelStatus status) {
        return std::count_if(outcome.decisions.begin(), outcome.decisions.end(),
                             [status](const support::Decision& decision) { return decision.status == status; });
    };
    tell(join(count(LabelStatus::validated), " validated at ", static_cast<support::Scalar>(outcome.options.threshold),
              ", ", count(LabelStatus::open), " open, ", count(LabelStatus::tied), " tied, ", count(LabelStatus::known),
              " known"));
    if (outcome.taxa) {
        tell_taxa(outcome);
    }
    std::ranges::for_each(outcome.precision, tell);
    std::ranges::for_each(outcome.findings, tell);
}

void tell_scores(const Outcome& outcome) {
    const support::Dataset& data = outcome.data;
    std::vector<crowdsage::TrueLabel> truth = crowdsage::true_labels(data.truth);
    const std::size_t known =
        std::erase_if(truth, [&](const auto& label) { return data.evidence.known(label.item).has_value(); });
    if (truth.empty() || data.classes.size() == 0) {
        tell("warning: nothing is scored, since no item with evidence has a true label that is not also known");
        return;
    }
    tell(join("\nscores on ", counted(truth.size(), "item"), " with a true label",
              known > 0 ? join(", leaving out ", known, " known") : "", ":"));
    tell_row({"", "accuracy", "macro recall", "MAP", "calibration error", "validated", "precision"});
    tell_score(outcome.options.method, outcome.inference.posterior, outcome.decisions, truth);
    const auto tell_baseline = [&](const std::string& name,
                                   const crowdsage::DistributionTable<support::Scalar>& table) {
        tell_score(name, table, decide_all(data, table, outcome.options.threshold, outcome.parallel), truth);
    };
    if (outcome.options.method != "majority") {
        tell_baseline(
            "majority",
            support::infer_labels(data.evidence, {.method = "majority"}, outcome.parallel.threads()).posterior);
    }
    if (data.evidence.priors().listed() > 0) {
        tell_baseline("classifier", data.evidence.priors());
    }
    if (outcome.taxa) {
        tell_taxon_scores(outcome, truth);
    }
}

}  // namespace aggregate
