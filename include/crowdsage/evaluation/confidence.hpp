#pragma once

// Whether probabilities can be trusted: precision against recall, and calibration.

#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/evaluation/truth.hpp>
#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <vector>

namespace crowdsage {

/// What accepting the items whose likeliest class has at least `threshold` gives.
struct PrecisionRecallPoint {
    double threshold = 0;  ///< The least probability that is accepted.
    double precision = 0;  ///< The share of the accepted labels that are right.
    double recall = 0;     ///< The share of the right labels that are accepted; 0 if none is right.
    double coverage = 0;   ///< The share of all labelled items that are accepted.
};

/// How confidences are grouped.
struct ReliabilityOptions {
    /// The number of bins of equal width. More show finer detail, but leave fewer items in each, and that noise adds
    /// to the calibration error.
    std::size_t bins = 10;
    /// Rising bounds from 0 to 1 that replace the equal bins, such as {0, 0.9, 0.99, 1} to look closely at the top.
    std::vector<double> edges{};
};

/// The items whose likeliest class has a probability from `low` up to `high`. Only the last bin includes `high`.
struct ReliabilityBin {
    /// The lower edge, which is part of the bin.
    double low = 0;
    /// The upper edge.
    double high = 0;
    /// How many labelled items fall in it.
    std::size_t items = 0;
    /// The mean probability of the items' likeliest classes. NaN without items.
    double confidence = 0;
    /// The share that are right, which calibration makes equal to `confidence`. NaN without items.
    double accuracy = 0;
};

namespace detail {

template <class Scalar>
struct Prediction {
    Scalar confidence;
    bool right;
};

/// What the table predicts for each labelled item, the most confident first.
template <class Scalar>
std::vector<Prediction<Scalar>> predictions_of(const DistributionTable<Scalar>& table,
                                               std::span<const TrueLabel> truth) {
    check_truth(table, truth);
    std::vector<Prediction<Scalar>> predictions;
    predictions.reserve(truth.size());
    for (const TrueLabel& known : truth) {
        const auto top = table[known.item].top();
        predictions.push_back({top.probability, top.label == known.label});
    }
    std::ranges::sort(predictions, std::greater(), &Prediction<Scalar>::confidence);
    return predictions;
}

inline std::vector<double> bin_edges(const ReliabilityOptions& options) {
    std::vector<double> edges = options.edges;
    if (edges.empty()) {
        check_range("bins", options.bins, 1, 1'000'000);
        for (std::size_t edge = 0; edge <= options.bins; ++edge) {
            edges.push_back(static_cast<double>(edge) / static_cast<double>(options.bins));
        }
    }
    if (edges.front() != 0 || edges.back() != 1) {
        fail("the edges run from ", edges.front(), " to ", edges.back(), "; they must run from 0 to 1");
    }
    for (std::size_t edge = 1; edge < edges.size(); ++edge) {
        if (!std::isgreater(edges[edge], edges[edge - 1])) {
            fail("edge ", edge, " is ", edges[edge], "; it must be above the one before, ", edges[edge - 1]);
        }
    }
    return edges;
}

}  // namespace detail

/// The paper's Fig. 15: one point for each distinct probability of a likeliest class, from the highest down.
template <class Scalar>
[[nodiscard]] std::vector<PrecisionRecallPoint> precision_recall_curve(const DistributionTable<Scalar>& table,
                                                                       std::span<const TrueLabel> truth) {
    const auto predictions = detail::predictions_of(table, truth);
    const auto all_right = std::ranges::count_if(predictions, &detail::Prediction<Scalar>::right);
    std::vector<PrecisionRecallPoint> curve;
    double right = 0;
    for (std::size_t accepted = 1; accepted <= predictions.size(); ++accepted) {
        const auto& prediction = predictions[accepted - 1];
        right += prediction.right ? 1 : 0;
        if (accepted == predictions.size() || predictions[accepted].confidence != prediction.confidence) {
            curve.push_back({.threshold = prediction.confidence,
                             .precision = detail::mean_of(right, accepted),
                             .recall = all_right > 0 ? right / static_cast<double>(all_right) : 0,
                             .coverage = detail::mean_of(static_cast<double>(accepted), predictions.size())});
        }
    }
    return curve;
}

/// The precision at the highest threshold that reaches this recall. NaN if none does.
[[nodiscard]] inline double precision_at_recall(std::span<const PrecisionRecallPoint> curve, double recall) {
    detail::check_probability("recall", recall);
    const auto found = std::ranges::find_if(curve, [recall](const auto& point) { return point.recall >= recall; });
    return found != curve.end() ? found->precision : std::numeric_limits<double>::quiet_NaN();
}

/// How often the likeliest class is right, by the probability that it was given. Empty bins are kept.
template <class Scalar>
[[nodiscard]] std::vector<ReliabilityBin> reliability_table(const DistributionTable<Scalar>& table,
                                                            std::span<const TrueLabel> truth,
                                                            const ReliabilityOptions& options = {}) {
    const std::vector<double> edges = detail::bin_edges(options);
    const auto predictions = detail::predictions_of(table, truth);
    std::vector<ReliabilityBin> bins(edges.size() - 1);
    auto prediction = predictions.begin();
    for (std::size_t bin = bins.size(); bin-- > 0;) {
        std::size_t items = 0;
        double confidence = 0;
        double right = 0;
        // In the table's own precision, 0.9F is at the edge 0.9 and not just below it.
        for (; prediction != predictions.end() && prediction->confidence >= static_cast<Scalar>(edges[bin]);
             ++prediction, ++items) {
            confidence += prediction->confidence;
            right += prediction->right ? 1 : 0;
        }
        bins[bin] = {edges[bin], edges[bin + 1], items, detail::mean_of(confidence, items),
                     detail::mean_of(right, items)};
    }
    return bins;
}

/// The expected calibration error: the gap between confidence and accuracy in each bin of reliability_table(),
/// weighted by its items. NaN without true labels.
template <class Scalar>
[[nodiscard]] double calibration_error(const DistributionTable<Scalar>& table, std::span<const TrueLabel> truth,
                                       const ReliabilityOptions& options = {}) {
    double gap = 0;
    for (const ReliabilityBin& bin : reliability_table(table, truth, options)) {
        gap += bin.items > 0 ? static_cast<double>(bin.items) * std::abs(bin.confidence - bin.accuracy) : 0;
    }
    return detail::mean_of(gap, truth.size());
}

}  // namespace crowdsage
