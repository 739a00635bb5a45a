// What the known labels say of the precision of the validated ones.

#include <crowdsage/inference/precision.hpp>
#include <string>
#include <vector>

#include "aggregate/outcome.hpp"
#include "support/text/messages.hpp"

namespace aggregate {
namespace {

using crowdsage::PrecisionEstimate;
using support::counted;
using support::join;

std::string interval(const PrecisionEstimate& estimate) {
    return join("95% interval ", support::fixed(estimate.low), " to ", support::fixed(estimate.high));
}

std::string describe_estimate(const PrecisionEstimate& estimate, std::size_t known) {
    if (!estimate.precision) {
        return join("precision of validated items: too few to tell; ", estimate.validated, " of ",
                    counted(known, "known label"), " were validated while hidden, and it takes ",
                    PrecisionEstimate::fewest);
    }
    return join("precision of validated items: ", support::fixed(*estimate.precision), " (", interval(estimate), "); ",
                estimate.right, " right of ", estimate.validated, " known labels validated while hidden");
}

std::string describe_advice(const crowdsage::ThresholdAdvice& advice, double wanted, double fallback) {
    using Result = crowdsage::ThresholdAdvice::Outcome;
    if (advice.outcome == Result::found) {
        return join("--precision ", wanted, " is reached at the threshold ",
                    static_cast<support::Scalar>(advice.estimate.threshold), ", which is the one used");
    }
    const std::string cause = advice.outcome == Result::too_few
                                  ? join("too few known labels to tell which threshold reaches it; it takes at least ",
                                         advice.needed, " that are validated and right")
                                  : join("no threshold reaches it; even the surest ", advice.estimate.validated,
                                         " labels have a ", interval(advice.estimate));
    return join("warning: --precision ", wanted, ": ", cause, "; the threshold stays ", fallback);
}

/// Says why a threshold cannot be had, and gives the highest round one at which the known labels are as often right.
std::string describe_shortfall(const std::vector<crowdsage::HeldOutLabel>& hidden, const PrecisionEstimate& estimate,
                               double threshold) {
    const std::string cause =
        estimate.precision
            ? join("those that reach it are right only ", support::fixed(*estimate.precision), " of the time")
            : join("too few of them reach it to check any label that is validated");
    std::string remedy = "no threshold from 0.5 up holds on them either";
    for (const double lower : {0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99}) {
        const PrecisionEstimate other = crowdsage::estimate_precision(hidden, lower);
        if (lower < threshold && other.precision.value_or(0) >= lower) {
            remedy = join("--threshold ", lower, " can be had: ", other.right, " of the ", other.validated,
                          " that reach it are right");
        }
    }
    return join("warning: the known labels do not bear out the threshold ", threshold, ": ", cause, "; ", remedy);
}

}  // namespace

void measure_precision(Outcome& outcome, const Measuring& measuring) {
    const std::optional<double> wanted = measuring.precision;
    const bool pooled = outcome.inference.model.has_value();
    // Only pooled can hide a label without a refit.
    const std::size_t folds = measuring.folds == 0 && !pooled && wanted ? 5 : measuring.folds;
    if (folds == 0 && !pooled) {
        return;
    }
    const auto& evidence = outcome.data.evidence;
    std::size_t known = 0;
    for (std::size_t item = 0; item < evidence.items(); ++item) {
        known += evidence.known(static_cast<crowdsage::ItemId>(item)) ? 1 : 0;
    }
    const crowdsage::Communicator& shards = outcome.data.shards;
    known = shards.sum(known);
    std::vector<crowdsage::HeldOutLabel>& hidden = outcome.hidden;
    std::size_t refits = 0;
    if (known >= PrecisionEstimate::fewest) {
        const auto refit = [&](const crowdsage::Evidence<support::Scalar>& part) {
            ++refits;
            return support::infer_labels(part, outcome.options, outcome.parallel.threads());
        };
        hidden = shards.gather(folds > 0 ? hold_out_known(evidence, refit, folds, shards) : outcome.inference.held_out);
    }
    double& threshold = outcome.options.threshold;
    if (wanted) {
        const crowdsage::ThresholdAdvice advice = crowdsage::threshold_for_precision(hidden, *wanted);
        outcome.precision.push_back(describe_advice(advice, *wanted, threshold));
        threshold =
            advice.outcome == crowdsage::ThresholdAdvice::Outcome::found ? advice.estimate.threshold : threshold;
    }
    if (hidden.empty()) {
        outcome.precision.push_back(join("precision of validated items: too few to tell from ",
                                         counted(known, "known label"), "; it takes at least ",
                                         PrecisionEstimate::fewest, ", sampled at random"));
        return;
    }
    // Labels are validated by comparing in Scalar.
    const auto estimate = crowdsage::estimate_precision(hidden, static_cast<support::Scalar>(threshold));
    outcome.precision.push_back(describe_estimate(estimate, known));
    // A threshold that --precision chose stands for that precision, and the other methods make no such claim.
    constexpr std::size_t telling = 5 * PrecisionEstimate::fewest;  // With fewer, it says nothing that few reach it.
    if (!wanted && pooled && (estimate.precision ? estimate.high < threshold : known >= telling)) {
        outcome.precision.push_back(describe_shortfall(hidden, estimate, threshold));
    }
    outcome.precision.push_back(join("note: this measure holds only if the known labels were sampled at random",
                                     refits > 0 ? join("; it cost ", counted(refits, "refit")) : ""));
}

}  // namespace aggregate
