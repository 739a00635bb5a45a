#include "support/labelling.hpp"

#include <crowdsage/inference/majority.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <crowdsage/inference/vibcc.hpp>

#include "support/errors.hpp"
#include "support/progress.hpp"

namespace support {

using crowdsage::ItemId;

void check(const LabellingOptions& options) {
    if ((options.prior_correct || options.prior_wrong) && !options.method.starts_with("vibcc")) {
        refuse("--prior-correct and --prior-wrong are pseudo-counts of --method vibcc and vibcc2; ", options.method,
               " has none");
    }
}

Inference infer_labels(const Dataset& data, const LabellingOptions& options, std::size_t threads) {
    if (options.method == "majority") {
        return crowdsage::infer_majority(data.evidence, {.threads = threads});
    }
    const ProgressLine line;
    const auto progress = [&](const crowdsage::Progress& now) {
        line.show(join(options.method, ": iteration ", now.iteration, ", change ", fixed(now.change, 6)));
        return true;
    };
    if (options.method == "pooled") {
        return crowdsage::infer_pooled(data.evidence, {.threads = threads, .progress = progress});
    }
    const crowdsage::VibccOptions vibcc{.prior_correct = options.prior_correct,
                                        .prior_wrong = options.prior_wrong,
                                        .threads = threads,
                                        .progress = progress};
    return options.method == "vibcc" ? crowdsage::infer_vibcc(data.evidence, vibcc)
                                     : crowdsage::infer_vibcc2(data.evidence, vibcc);
}

std::vector<Decision> decide_all(const Dataset& data, const crowdsage::DistributionTable<Scalar>& table,
                                 double threshold, const crowdsage::Parallel& parallel) {
    std::vector<Decision> decisions(table.items());
    parallel.for_ranges(table.items(), 4096, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        for (std::size_t id = begin; id < end; ++id) {
            const auto item = static_cast<ItemId>(id);
            decisions[id] = crowdsage::decide(table[item], data.evidence.known(item), threshold);
        }
    });
    return decisions;
}

Standing find_standing(const Dataset& data, double threshold, std::size_t threads) {
    Standing standing;
    standing.probabilities = data.votes > 0 ? infer_labels(data, {}, threads).posterior : data.evidence.priors();
    standing.decisions = decide_all(data, standing.probabilities, threshold, crowdsage::Parallel(threads));
    for (std::size_t item = 0; item < standing.decisions.size(); ++item) {
        Decision& decision = standing.decisions[item];
        // A classifier's own 0.99 cannot be trusted until votes have calibrated it.
        if (data.votes == 0 && decision.status == crowdsage::LabelStatus::validated) {
            decision.status = crowdsage::LabelStatus::open;
        }
        if (!is_settled(decision)) {
            standing.open.push_back(static_cast<ItemId>(item));
        }
    }
    return standing;
}

}  // namespace support
