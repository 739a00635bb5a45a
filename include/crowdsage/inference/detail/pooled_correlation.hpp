#pragma once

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
    /// `unseen` is a part that leaves no trace at all.
    [[nodiscard]] double correlation(Statistic statistic, double variance, double assumed, double unseen = 0) const {
        const double items = products(constant, constant);
        const double sum = products(constant, statistic);
        const double spread = items > 0 ? squares[statistic] - sum * sum / items : 0;
        if (variance <= 0 || spread <= 0) {
            return assumed;
        }
        Matrix absorbed = products;
        Vector weights = Vector::Zero();
        for (const Statistic other : {constant, accuracy, temperature}) {
            absorbed(other, other) += 1e-6;
            weights[other] = products(other, statistic);
        }
        const Vector link = weights;
        solve_leading(absorbed, weights, between_votes);
        const double explained = products(statistic, statistic) - link.dot(weights);
        // A handful of items shows little, whatever they seem to say.
        const double trust = items / (items + 30);
        const double visible = trust * std::clamp(explained / spread, 0.0, 1.0);
        const double seen = trust * std::max(sum / variance, 0.0);
        return std::min(std::max(seen / std::max(visible, 0.3), seen + (1 - visible) * assumed) + trust * unseen, 1.0);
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
    // Where the voters are the only witnesses, a mistake that most of them share looks like agreement on the truth.
    const auto alone = std::ranges::count_if(
        cases, [](const Case<Scalar>& item) { return !item.classified() && item.known == no_class; });
    const double unseen =
        0.1 * static_cast<double>(alone) / static_cast<double>(std::max<std::size_t>(cases.size(), 1));
    parameters.vote_correlation = fixed.vote_correlation.value_or(
        sums.correlation(Residuals::between_votes, sums.paired_variance, assumed.vote_correlation, unseen));
    parameters.classifier_correlation = fixed.classifier_correlation.value_or(
        sums.correlation(Residuals::with_classifier, std::sqrt(sums.classified_variance * sums.classifier_variance),
                         assumed.classifier_correlation));
    parameters.shared_error = fixed.shared_error.value_or(assumed.shared_error);
}

}  // namespace crowdsage::detail
