#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/case.hpp>
#include <crowdsage/inference/detail/pooled/climber.hpp>
#include <crowdsage/inference/detail/pooled/report.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <span>
#include <vector>

// What known labels change: they fit the correlations and the shared error to how well the reported probabilities
// predict them.

namespace crowdsage::detail::pooled {

/// An item with a known label, scored up to the point where those three parameters come in.
struct KnownItem {
    std::size_t truth;  // The slot of its label.
    Discount discount;
    std::vector<double> prior;
    Likelihood likelihood;

    /// The log probability that would be reported for its label.
    [[nodiscard]] double log_probability(const PooledParameters& parameters) const {
        std::vector<double> weights = prior;
        Likelihood votes = likelihood;
        discount.apply(weights, votes, parameters);
        return std::log(std::max(weights[truth], tiny));
    }
};

template <class Scalar>
[[nodiscard]] std::vector<KnownItem> known_items(std::span<const Case<Scalar>> cases, const Model& model) {
    std::vector<KnownItem> known;
    CaseScorer<Scalar> scorer(model.crowd.totals);
    for (const Case<Scalar>& item : cases) {
        if (item.known != no_class && (item.classified() || !item.votes.empty())) {
            ScoredItem<Scalar>& scored = scorer.score(item, model.parameters);
            favour_look_alikes(scored, model.crowd.totals);
            known.push_back({slot_of(item.labels, item.known), Discount(scored), scored.weights, scored.likelihood()});
        }
    }
    return known;
}

/// The correlations that the votes alone suggest are the centres of the priors.
template <class Scalar>
void calibrate(std::span<const Case<Scalar>> cases, const FixedParameters& fixed, const Parallel& parallel,
               Model& model) {
    using P = PooledParameters;
    const std::vector<KnownItem> known = known_items(cases, model);
    P& parameters = model.parameters;
    std::vector<FreeParameter> free;
    for (const auto correlation : {&P::vote_correlation, &P::classifier_correlation}) {
        set_free(free, correlation, fixed, std::max(parameters.*correlation, least_correlation), parameter_spread);
    }
    set_free(free, &P::shared_error, fixed, usual_shared_error, shared_error_spread);
    if (known.empty() || free.empty()) {
        return;
    }
    for (const FreeParameter& each : free) {
        parameters.*each.field->value = each.centre;
    }
    const auto slopes_of = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        Slopes sum;
        for (const KnownItem& item : std::span(known).subspan(begin, end - begin)) {
            const double value = item.log_probability(parameters);
            ParameterVector gradient = ParameterVector::Zero();
            for (std::size_t position = 0; position < free.size(); ++position) {
                gradient[static_cast<Eigen::Index>(position)] =
                    (item.log_probability(free[position].nudged(parameters)) - value) / nudge;
            }
            sum.add(gradient);
        }
        return sum;
    };
    Climber climber;
    for (int step = 0; step < calibration_steps; ++step) {
        const auto slopes = sum_ranges<Slopes>(known.size(), case_grain, parallel, slopes_of);
        if (climber.climb(slopes, free, least_calibration_gain, parameters) == 0) {
            break;
        }
    }
}

}  // namespace crowdsage::detail::pooled
