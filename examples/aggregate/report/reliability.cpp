// The labels' probabilities beside how often they are right.

#include <array>
#include <crowdsage/evaluation/truth.hpp>

#include "aggregate/report/sections.hpp"
#include "html/plot.hpp"

namespace aggregate::report {
namespace {

using crowdsage::HeldOutLabel;

std::string right_among(const std::vector<HeldOutLabel>& labels, double threshold = 0) {
    const auto test = crowdsage::estimate_precision(labels, static_cast<support::Scalar>(threshold));
    return test.validated == 0 ? ""
                               : support::join(share(test.right, test.validated), " (", html::percent(test.low), " to ",
                                               html::percent(test.high), ")");
}

/// Sorts the labels into bands of probability, which are narrower where the labels are validated.
std::string bands(const std::vector<HeldOutLabel>& labels) {
    constexpr std::array edges{0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0};
    constexpr std::size_t fewest_plotted = 10;
    std::vector<html::Row> rows;
    html::Series found{"your labels"};
    for (std::size_t band = 0; band + 1 < edges.size(); ++band) {
        std::vector<HeldOutLabel> within;
        double claimed = 0;
        for (const HeldOutLabel& label : labels) {
            if (label.probability >= edges[band] && (label.probability < edges[band + 1] || band + 2 == edges.size())) {
                within.push_back(label);
                claimed += label.probability;
            }
        }
        const auto size = static_cast<double>(within.size());
        if (!within.empty()) {
            rows.push_back({support::join(support::fixed(100 * edges[band], 0), "% to ",
                                          support::fixed(100 * edges[band + 1], 0), "%"),
                            number(within.size()), html::percent(claimed / size), right_among(within)});
        }
        if (within.size() >= fewest_plotted) {
            found.points.push_back(
                {100 * claimed / size,
                 static_cast<double>(std::ranges::count(within, true, &HeldOutLabel::right)) / size});
        }
    }
    std::string plot;
    if (found.points.size() > 1) {
        const html::Series ideal{"as claimed", {{0, 0}, {100, 1}}};
        const html::Captions captions{"Below the grey line, the method is too sure", "Probability (%)", "Right"};
        plot = html::line_plot(captions, {ideal, found});
    }
    return plot + html::table({"Probability", "True labels", "Mean probability", "Right (95% interval)"}, rows);
}

std::string thresholds(const Outcome& outcome, const std::vector<HeldOutLabel>& labels) {
    std::vector<html::Row> rows;
    for (const double threshold : {0.8, 0.9, 0.95, 0.99, 0.999}) {
        const auto reaches = [&](const support::Decision& decision) {
            return decision.status != crowdsage::LabelStatus::known &&
                   decision.probability >= static_cast<support::Scalar>(threshold);
        };
        rows.push_back({support::join("--threshold ", threshold),
                        number(outcome.data.shards.sum(std::ranges::count_if(outcome.decisions, reaches))),
                        right_among(labels, threshold)});
    }
    return html::paragraph("A lower threshold takes in more labels, and more wrong ones:") +
           html::table({"Threshold", "Labels that reach it", "Right (95% interval)"}, rows);
}

}  // namespace

std::vector<HeldOutLabel> scored_by_truth(const Outcome& outcome) {
    std::vector<HeldOutLabel> scored;
    for (const auto& [item, label] : crowdsage::true_labels(outcome.data.truth)) {
        if (const support::Decision& decision = outcome.decisions[index(item)];
            decision.status != crowdsage::LabelStatus::known) {
            scored.push_back({item, decision.probability, decision.label == label});
        }
    }
    return outcome.data.shards.gather(std::move(scored));
}

std::string reliability(const Outcome& outcome) {
    const std::vector<HeldOutLabel> truth = scored_by_truth(outcome);
    const bool by_truth = truth.size() > outcome.hidden.size();
    const std::vector<HeldOutLabel>& labels = by_truth ? truth : outcome.hidden;
    if (labels.empty()) {
        return html::heading("Reliability") +
               html::paragraph("It was not measured. That takes ", crowdsage::PrecisionEstimate::fewest,
                               " or more known labels, and with another method than pooled --folds too. ",
                               "Draw an --audit for counts, have an expert label it, and give that with --known.");
    }
    return html::heading("Reliability") +
           html::paragraph("Measured on ", number(labels.size()),
                           by_truth ? " true labels from --truth." : " known labels, each while it was hidden.",
                           by_truth || outcome.data.drawn.empty()
                               ? " In all, the label was right for " + right_among(labels) + "."
                               : "") +
           bands(labels) + thresholds(outcome, labels);
}

}  // namespace aggregate::report
