#pragma once

// inclusion_probabilities() of training/inclusion.hpp.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/training/inclusion.hpp>
#include <cstddef>
#include <functional>
#include <vector>

namespace crowdsage {
namespace detail {

/// The integrand of integrate_inclusion() for each class, given `rates`, the weights times t. `copies` more classes
/// have the last rate. The function is a template so that only a file which calls it compiles its Eigen expressions.
template <class Array>
[[nodiscard]] Array inclusion_integrand(const Array& rates, double copies, Eigen::Index k) {
    const Array arrived = -(-rates).expm1();
    // Column i is the law of the number of arrivals among the copies and the classes before i. The first is binomial.
    Eigen::ArrayXX<typename Array::Scalar> before(k, rates.size() + 1);
    const double log_odds = std::log(std::expm1(rates[rates.size() - 1]));
    double log_binomial = -rates[rates.size() - 1] * copies;
    for (Eigen::Index c = 0; c < k; ++c) {
        const auto arrivals = static_cast<double>(c);
        before(c, 0) = std::exp(log_binomial);
        log_binomial += log_odds + std::log(std::max(copies - arrivals, 0.0) / (arrivals + 1));
    }
    for (Eigen::Index i = 0; i < rates.size(); ++i) {
        before.col(i + 1) = before.col(i) * (1 - arrived[i]);
        before.col(i + 1).tail(k - 1) += before.col(i).head(k - 1) * arrived[i];
    }
    Array integrand(rates.size());
    Array room = Array::Ones(k);  // Entry c is the chance that fewer than k - c of the classes after i have arrived.
    for (Eigen::Index i = rates.size() - 1; i >= 0; --i) {
        integrand[i] = rates[i] * (1 - arrived[i]) * (before.col(i) * room).sum();
        for (Eigen::Index c = 0; c < k; ++c) {
            room[c] = room[c] * (1 - arrived[i]) + (c + 1 < k ? room[c + 1] * arrived[i] : 0);
        }
    }
    return integrand;
}

/// Drawing k classes is the same as letting class i arrive at the time Exp(1) / w_i and keeping the first k, so
///     inclusion_i = integral over t of w_i exp(-w_i t) P(fewer than k others have arrived by t).
/// In log t the integrand is smooth and vanishes at both ends, where the trapezoid rule converges geometrically, and
/// one set of nodes serves all classes. `copies` more classes have the last weight. More than k must have one above 0.
template <class Array = Eigen::ArrayXd>
[[nodiscard]] std::vector<double> integrate_inclusion(const std::vector<double>& weights, std::size_t copies,
                                                      std::size_t k) {
    constexpr double largest_log_rate = 6;  // Higher rates change nothing, and expm1 of them would overflow.
    const Array log_weights = Eigen::Map<const Array>(weights.data(), std::ssize(weights)).log();
    std::vector<double> ranked(log_weights.begin(), log_weights.end());
    ranked.insert(ranked.end(), std::min(copies, k), ranked.back());
    std::sort(ranked.begin(), ranked.end(), std::greater());
    // Nobody has arrived before the first node, and more than k have after the last, both to within 1e-16.
    constexpr double first = -38;
    const double last = 4 - ranked[k];
    // The integrand's peak is about 1 / sqrt(k + 1) wide, and steps of 0.35 of that give 1e-10.
    const double step = 0.35 / std::sqrt(static_cast<double>(k + 1));
    Array sums = Array::Zero(log_weights.size());
    for (int node = 0; first + node * step < last; ++node) {
        const Array rates = (log_weights + (first + node * step)).min(largest_log_rate).exp();
        sums += inclusion_integrand(rates, static_cast<double>(copies), static_cast<Eigen::Index>(k));
    }
    sums = (sums * step).min(1);
    return {sums.begin(), sums.end()};
}

}  // namespace detail

template <class Scalar>
InclusionProbabilities<Scalar> inclusion_probabilities(const DistributionView<Scalar>& distribution, std::size_t size) {
    detail::check_quiz_size(size, distribution.classes());
    std::vector<double> weights;
    for (const auto& entry : distribution.listed()) {
        if (entry.probability > 0) {
            weights.push_back(entry.probability);
        }
    }
    std::size_t copies = 0;
    if (distribution.rest_each() > 0) {
        weights.push_back(distribution.rest_each());
        copies = distribution.classes() - distribution.listed().size() - 1;
    }
    const std::size_t drawable = weights.size() + copies;
    const std::vector<double> chances =
        drawable > size ? detail::integrate_inclusion(weights, copies, size) : std::vector<double>(weights.size(), 1);
    const double filler =
        drawable < size ? static_cast<double>(size - drawable) / static_cast<double>(distribution.classes() - drawable)
                        : 0;
    std::size_t next = 0;
    const auto chance = [&](Scalar weight) { return static_cast<Scalar>(weight > 0 ? chances[next++] : filler); };
    InclusionProbabilities<Scalar> result;
    for (const auto& entry : distribution.listed()) {
        result.listed.push_back({entry.label, chance(entry.probability)});
    }
    result.unlisted_each = chance(distribution.rest_each());
    return result;
}

}  // namespace crowdsage
