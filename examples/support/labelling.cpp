#include "support/labelling.hpp"

#include <algorithm>
#include <crowdsage/inference/majority.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <crowdsage/inference/taxon_decision.hpp>
#include <crowdsage/inference/vibcc.hpp>
#include <sstream>

#include "support/output/progress.hpp"
#include "support/text/cells.hpp"
#include "support/text/messages.hpp"

namespace support {

namespace {

using crowdsage::ItemId;
using crowdsage::parameter_fields;

crowdsage::FixedParameters fixed_parameters(const LabellingOptions& options) {
    crowdsage::FixedParameters parameters;
    for (const std::string_view entry : options.fix) {
        const std::size_t equals = entry.find('=');
        const auto field =
            std::ranges::find(parameter_fields, trim(entry.substr(0, equals)), &crowdsage::ParameterField::name);
        if (equals == std::string_view::npos || field == parameter_fields.end()) {
            std::string names;
            for (const crowdsage::ParameterField& known : parameter_fields) {
                names += join(names.empty() ? "" : ", ", known.name);
            }
            refuse(option("fix"), ": ", shown(entry), " must be NAME=VALUE, where NAME is one of ", names,
                   "; docs/changelog.md lists the parameters that are gone");
        }
        std::istringstream text(std::string(trim(entry.substr(equals + 1))));
        double value = 0;
        const bool valid = text >> value && text.eof() && value >= field->lowest && value <= field->highest;
        if (!valid) {
            refuse(option("fix"), ": ", field->name, " is ", shown(entry.substr(equals + 1)),
                   "; it must be a number from ", field->lowest, " to ", field->highest);
        }
        parameters.*field->fixed = value;
    }
    return parameters;
}

}  // namespace

void check(const LabellingOptions& options) {
    if ((options.prior_correct || options.prior_wrong) && !options.method.starts_with("vibcc")) {
        refuse(option("prior-correct"), " and ", option("prior-wrong"), " are pseudo-counts of ",
               option("method", "vibcc"), " and vibcc2; ", options.method, " has none");
    }
    if (!options.fix.empty() && options.method != "pooled") {
        refuse(option("fix"), " sets the values that ", option("method", "pooled"), " fits; ", options.method,
               " has none");
    }
    fixed_parameters(options);
}

Inference infer_labels(const crowdsage::Evidence<Scalar>& evidence, const LabellingOptions& options,
                       std::size_t threads) {
    if (options.method == "majority") {
        return crowdsage::infer_majority(evidence, {.threads = threads, .communicator = options.shards});
    }
    std::optional<ProgressLine> line;
    crowdsage::ProgressCallback progress = options.progress;
    if (!progress) {
        line.emplace(join(options.method, ": starting"));
        progress = [&](const crowdsage::Progress& now) {
            line->show(join(options.method, ": iteration ", now.iteration, ", change ", fixed(now.change, 6)));
            return true;
        };
    }
    if (options.method == "pooled") {
        crowdsage::PooledOptions pooled{.fixed = fixed_parameters(options),
                                        .threads = threads,
                                        .progress = progress,
                                        .communicator = options.shards};
        pooled.max_iterations = options.max_iterations.value_or(pooled.max_iterations);
        return crowdsage::infer_pooled(evidence, pooled);
    }
    crowdsage::VibccOptions vibcc{.prior_correct = options.prior_correct,
                                  .prior_wrong = options.prior_wrong,
                                  .threads = threads,
                                  .progress = progress,
                                  .communicator = options.shards};
    vibcc.max_iterations = options.max_iterations.value_or(vibcc.max_iterations);
    return options.method == "vibcc" ? crowdsage::infer_vibcc(evidence, vibcc)
                                     : crowdsage::infer_vibcc2(evidence, vibcc);
}

std::vector<Decision> decide_all(const Dataset& data, const crowdsage::DistributionTable<Scalar>& table,
                                 std::optional<double> threshold, const crowdsage::Parallel& parallel) {
    threshold = table.classes() > 1 ? threshold : std::nullopt;
    std::vector<Decision> decisions(table.items());
    parallel.for_ranges(table.items(), 4096, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        for (std::size_t id = begin; id < end; ++id) {
            const auto item = static_cast<ItemId>(id);
            decisions[id] = crowdsage::decide(table, data.evidence, item, threshold.value_or(1));
            if (!threshold && decisions[id].status == crowdsage::LabelStatus::validated) {
                decisions[id].status = crowdsage::LabelStatus::open;
            }
        }
    });
    return decisions;
}

std::vector<crowdsage::TaxonProbability<Scalar>> decide_taxa(const Dataset& data,
                                                             const crowdsage::DistributionTable<Scalar>& table,
                                                             std::optional<double> threshold,
                                                             const crowdsage::Parallel& parallel) {
    if (threshold && table.classes() > 1) {
        return crowdsage::decide_taxa(table, data.evidence, *threshold, parallel);
    }
    std::vector<crowdsage::TaxonProbability<Scalar>> taxa(table.items());
    for (std::size_t id = 0; id < taxa.size(); ++id) {
        taxa[id] = {data.evidence.known_taxon(static_cast<ItemId>(id)), 1};
    }
    return taxa;
}

Standing find_standing(const Dataset& data, const LabellingOptions& options, std::size_t threads) {
    Standing standing;
    standing.probabilities =
        data.votes > 0 ? infer_labels(data.evidence, options, threads).posterior : data.evidence.priors();
    // A classifier's own 0.99 cannot be trusted until votes have calibrated it.
    standing.decisions =
        decide_all(data, standing.probabilities, data.votes > 0 ? std::optional(options.threshold) : std::nullopt,
                   crowdsage::Parallel(threads));
    for (std::size_t item = 0; item < standing.decisions.size(); ++item) {
        if (!is_settled(standing.decisions[item])) {
            standing.open.push_back(static_cast<ItemId>(item));
        }
    }
    return standing;
}

}  // namespace support
