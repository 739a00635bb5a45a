#pragma once

// The integral behind inclusion probabilities. It is a template so that only a file which uses it instantiates its
// Eigen expressions.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

namespace crowdsage::detail {

/// Successive draws are a race in which class i arrives at time Exp(1) / w_i and the first k are kept, so
///     inclusion_i = integral over t of w_i exp(-w_i t) P(fewer than k others have arrived by t).
/// In log t the integrand is smooth and vanishes at both ends, where the trapezoid rule converges geometrically, and
/// one set of nodes serves all classes.
template <class Real>
class Race {
    using Array = Eigen::ArrayX<Real>;

public:
    /// `twins` more classes have the last weight. More than `size` of all the classes have a weight above 0.
    Race(const std::vector<double>& weights, std::size_t twins, std::size_t size)
        : log_weights_(Eigen::Map<const Array>(weights.data(), std::ssize(weights)).log()),
          twins_(twins),
          size_(static_cast<Eigen::Index>(size)),
          before_(size_, log_weights_.size() + 1) {}

    std::vector<double> inclusion() {
        std::vector<double> ranked(log_weights_.begin(), log_weights_.end());
        ranked.insert(ranked.end(), std::min<std::size_t>(twins_, size_), ranked.back());
        std::sort(ranked.begin(), ranked.end(), std::greater());
        const double last = log_surely_arrived - ranked[size_];
        const double step = step_per_width / std::sqrt(static_cast<double>(size_ + 1));
        Array sums = Array::Zero(log_weights_.size());
        for (int node = 0; first + node * step < last; ++node) {
            add_node(first + node * step, sums);
        }
        sums = (sums * step).min(1);
        return {sums.begin(), sums.end()};
    }

private:
    // Nobody has arrived before the first node, and more than k have after the last, both to within 1e-16.
    static constexpr double first = -38;
    static constexpr double log_surely_arrived = 4;
    /// The integrand's peak is about 1 / sqrt(k + 1) wide, and steps of this share of that give 1e-10.
    static constexpr double step_per_width = 0.35;
    /// Higher rates change nothing, and expm1 of them would overflow.
    static constexpr double largest_log_rate = 6;

    void add_node(double log_time, Array& sums) {
        const Array rates = (log_weights_ + log_time).min(largest_log_rate).exp();
        const Array arrived = -(-rates).expm1();
        // Column i is the law of the number of arrivals among the twins and the classes before i.
        start_with_twins(rates[rates.size() - 1]);
        for (Eigen::Index i = 0; i < rates.size(); ++i) {
            before_.col(i + 1) = before_.col(i) * (1 - arrived[i]);
            before_.col(i + 1).tail(size_ - 1) += before_.col(i).head(size_ - 1) * arrived[i];
        }
        // Entry c is the chance that fewer than k - c of the classes after i have arrived.
        Array room = Array::Ones(size_);
        for (Eigen::Index i = rates.size() - 1; i >= 0; --i) {
            sums[i] += rates[i] * (1 - arrived[i]) * (before_.col(i) * room).sum();
            for (Eigen::Index c = 0; c < size_; ++c) {
                room[c] = room[c] * (1 - arrived[i]) + (c + 1 < size_ ? room[c + 1] * arrived[i] : 0);
            }
        }
    }

    void start_with_twins(double rate) {
        const auto twins = static_cast<double>(twins_);
        const double log_odds = std::log(std::expm1(rate));
        double log_binomial = -rate * twins;
        for (Eigen::Index c = 0; c < size_; ++c) {
            const auto arrivals = static_cast<double>(c);
            before_(c, 0) = std::exp(log_binomial);
            log_binomial += log_odds + std::log(std::max(twins - arrivals, 0.0) / (arrivals + 1));
        }
    }

    Array log_weights_;
    std::size_t twins_;
    Eigen::Index size_;
    Eigen::ArrayXX<Real> before_;
};

}  // namespace crowdsage::detail
