#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled_tuning.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

// Estimates how votes on one item are correlated with each other and with the classifier, without true labels.
// A vote's residual is 1 if it is right, less the chance that it would be. Products of residuals are averaged over
// each item's posterior, which hides part of the correlation, since a shared mistake passes for the truth. The share
// that stays visible is the share of the statistic's variance that the posterior explains.

namespace crowdsage::detail {

/// Sums over items of posterior means.
struct Residuals {
    // The first three absorb what the fitted accuracy and temperature could have explained instead.
    enum Statistic { constant, accuracy, temperature, between_votes, with_classifier, statistics };
    using Vector = Eigen::Matrix<double, statistics, 1>;
    using Matrix = Eigen::Matrix<double, statistics, statistics>;

    Matrix products = Matrix::Zero();  // Of the items' means.
    Vector squares = Vector::Zero();   // The items' mean squares.
    double paired_variance = 0;        // Of votes that are not alone.
    double classified_variance = 0;    // Of votes on items with a classifier.
    double classifier_variance = 0;

    void operator+=(const Residuals& other) {
        products += other.products;
        squares += other.squares;
        paired_variance += other.paired_variance;
        classified_variance += other.classified_variance;
        classifier_variance += other.classifier_variance;
    }

    /// The hidden share is taken to be like the visible one, but never less correlated than `assumed`.
    [[nodiscard]] double correlation(Statistic statistic, double variance, double assumed) const {
        const double items = products(constant, constant);
        const double sum = products(constant, statistic);
        const double spread = items > 0 ? squares[statistic] - sum * sum / items : 0;
        if (variance <= 0 || spread <= 0) {
            return assumed;
        }
        const Eigen::Matrix3d absorbed = products.topLeftCorner<3, 3>() + 1e-6 * Eigen::Matrix3d::Identity();
        const Eigen::Vector3d link = products.block<3, 1>(0, statistic);
        const double explained = products(statistic, statistic) - link.dot(absorbed.llt().solve(link));
        // A handful of items shows little, whatever they seem to say.
        const double trust = items / (items + 30);
        const double visible = trust * std::clamp(explained / spread, 0.0, 1.0);
        const double seen = trust * std::max(sum / variance, 0.0);
        return std::min(std::max(seen / std::max(visible, 0.3), seen + (1 - visible) * assumed), 1.0);
    }
};

template <class Scalar>
Residuals sum_residuals(std::span<const Case<Scalar>> cases, const Overall& overall, const PooledParameters& parameters,
                        double typical_prior) {
    CaseScorer<Scalar> scorer(overall);
    Residuals result;
    std::vector<double> prior;
    std::vector<double> belief;
    std::vector<double> sums;
    std::vector<double> squares;
    for (const Case<Scalar>& item : cases) {
        const double votes = item.vote_weight();
        if (votes < (item.classified() ? 0.5 : 1.5)) {
            continue;
        }
        scorer.believe(item, parameters, prior, belief);
        const std::size_t slots = item.labels.size();
        sums.assign(slots, 0);
        squares.assign(slots, 0);
        scorer.for_votes(item, parameters, [&](const VoteCounts& vote, const auto& probability) {
            for (std::size_t slot = 0; slot < slots; ++slot) {
                const double right = item.labels[slot] == vote.label ? 1 : 0;
                const double residual = vote.weight * vote.keep * (right - probability(slot, true));
                sums[slot] += residual;
                squares[slot] += residual * residual;
            }
        });
        double entropy = 0;
        for (std::size_t slot = 0; slot < slots && item.classified(); ++slot) {
            entropy -= prior[slot] * std::log(prior[slot]);
        }
        Residuals::Vector mean = Residuals::Vector::Zero();
        for (std::size_t slot = 0; slot < slots; ++slot) {
            const double classifier = item.classified() ? prior[slot] - typical_prior : 0;
            const Residuals::Vector values{0, sums[slot], item.classified() ? std::log(prior[slot]) + entropy : 0,
                                           votes > 1.5 ? (sums[slot] * sums[slot] - squares[slot]) / (votes - 1) : 0,
                                           classifier * sums[slot]};
            mean += belief[slot] * values;
            result.squares += belief[slot] * values.cwiseAbs2();
            result.paired_variance += votes > 1.5 ? belief[slot] * squares[slot] : 0;
            result.classified_variance += item.classified() ? belief[slot] * squares[slot] : 0;
            result.classifier_variance += belief[slot] * votes * classifier * classifier;
        }
        mean[Residuals::constant] = 1;
        result.products.noalias() += mean * mean.transpose();
    }
    return result;
}

template <class Scalar>
void estimate_correlations(std::span<const Case<Scalar>> cases, const Overall& overall, const FixedParameters& fixed,
                           const Parallel& parallel, PooledParameters& parameters) {
    // The classifier's residual is its probability for the true class, less the average of that.
    const auto mass = sum_ranges<Score<double>>(
        cases.size(), case_grain, parallel, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            CaseScorer<Scalar> scorer(overall);
            std::vector<double> prior;
            std::vector<double> belief;
            Score<double> sum;
            for (const Case<Scalar>& item : cases.subspan(begin, end - begin)) {
                if (item.classified()) {
                    scorer.believe(item, parameters, prior, belief);
                    const double right = std::inner_product(prior.begin(), prior.end() - 1, belief.begin(), 0.0);
                    sum += {right * item.vote_weight(), (1 - right) * item.vote_weight()};
                }
            }
            return sum;
        });
    const auto sums = sum_ranges<Residuals>(
        cases.size(), case_grain, parallel, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            return sum_residuals(cases.subspan(begin, end - begin), overall, parameters,
                                 mass.right / std::max(mass.total(), 1e-9));
        });
    const PooledParameters assumed;
    parameters.vote_correlation = fixed.vote_correlation.value_or(
        sums.correlation(Residuals::between_votes, sums.paired_variance, assumed.vote_correlation));
    parameters.classifier_correlation = fixed.classifier_correlation.value_or(
        sums.correlation(Residuals::with_classifier, std::sqrt(sums.classified_variance * sums.classifier_variance),
                         assumed.classifier_correlation));
    parameters.shared_error = fixed.shared_error.value_or(assumed.shared_error);
}

}  // namespace crowdsage::detail
