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
            remedy = join(support::option("threshold", support::join(lower)), " can be had: ", other.right, " of the ",
                          other.validated, " that reach it are right");
        }
    }
    return join("warning: the known labels do not bear out the threshold ", threshold, ": ", cause, "; ", remedy);
}

/// Where there is an audit, only its items measure anything, and those that got no class count as wrong.
void keep_drawn(Outcome& outcome) {
    const support::Dataset& data = outcome.data;
    std::vector<crowdsage::HeldOutLabel> kept;
    for (const auto& [item, chance] : data.drawn) {
        const auto found = std::ranges::lower_bound(outcome.hidden, item, {}, &crowdsage::HeldOutLabel::item);
        kept.push_back(data.evidence.known(item)
                           ? *found
                           : crowdsage::HeldOutLabel{item, outcome.decisions[index(item)].probability});
    }
    if (!kept.empty()) {
        outcome.hidden = std::move(kept);
    }
}

}  // namespace

void measure_precision(Outcome& outcome, const Measuring& measuring) {
    const support::Dataset& data = outcome.data;
    const bool pooled = outcome.inference.model.has_value();
    const double threshold = outcome.options.threshold;
    std::vector<crowdsage::HeldOutLabel>& hidden = outcome.hidden;
    const std::size_t sample = outcome.audit.drawn.size();
    // Only pooled can hide a label without a refit.
    if (sample >= PrecisionEstimate::fewest && (pooled || measuring.folds > 0) &&
        (data.drawn.empty() || covers_all_items(outcome.audit))) {
        const auto refit = [&](const crowdsage::Evidence<support::Scalar>& part) {
            return support::infer_labels(part, outcome.options, outcome.parallel.threads());
        };
        hidden =
            data.shards.gather(measuring.folds > 0 ? hold_out_known(data.evidence, refit, measuring.folds, data.shards)
                                                   : outcome.inference.held_out);
        keep_drawn(outcome);
    }
    const std::string proviso = join("note: this measure holds only if the known labels were sampled at random",
                                     measuring.folds > 0 && !hidden.empty()
                                         ? "; it cost " + counted(std::min(measuring.folds, hidden.size()), "refit")
                                         : "");
    if (const auto& claim = outcome.claim) {
        outcome.measured = !claim->items.empty();
        // Without any known label, the audit is about to be drawn.
        const std::string none = join(outcome.blind ? "warning" : "note", ": nothing is validated. ");
        outcome.precision.push_back(
            join(outcome.measured ? "measured: " : none, describe_claim(*claim, data.all_items)));
        outcome.precision.push_back(describe_next_round(*claim));
        outcome.precision.insert(outcome.precision.end(), outcome.measured && data.drawn.empty() ? 1 : 0, proviso);
        return;
    }
    // Labels are validated by comparing in Scalar.
    const auto estimate = crowdsage::estimate_precision(hidden, static_cast<support::Scalar>(threshold));
    outcome.measured = estimate.precision.has_value();
    if (!hidden.empty()) {
        outcome.precision.push_back(describe_estimate(estimate, hidden.size()));
        constexpr std::size_t telling =
            5 * PrecisionEstimate::fewest;  // With fewer, it says nothing that few reach it.
        if (pooled && (estimate.precision ? estimate.high < threshold : hidden.size() >= telling)) {
            outcome.precision.push_back(describe_shortfall(hidden, estimate, threshold));
        }
        outcome.precision.insert(outcome.precision.end(), data.drawn.empty() ? 1 : 0, proviso);
    } else if (sample > 0 && sample < PrecisionEstimate::fewest) {
        outcome.precision.push_back(join("precision of validated items: too few to tell from ",
                                         counted(sample, "known label"), "; it takes at least ",
                                         PrecisionEstimate::fewest, ", sampled at random"));
    }
    if (!outcome.measured) {
        outcome.precision.push_back(
            join("the ", static_cast<support::Scalar>(threshold), " is only modelled, and not measured; ",
                 data.drawn.empty() ? join(support::option("audit"), " draws the items for an expert to measure it on")
                                    : join("give ", support::option("precision"), " to see what the audit shows")));
    }
}

}  // namespace aggregate
