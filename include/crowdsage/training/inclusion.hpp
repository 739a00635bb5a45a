#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/training/wallenius.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace crowdsage {

/// The chance that each class is in one quiz: the paper's f(p, k). Over all classes they sum to the quiz's size.
template <std::floating_point Scalar>
struct InclusionProbabilities {
    /// For the distribution's listed classes, in rising order of class.
    std::vector<ClassProbability<Scalar>> listed;
    /// For each one of the others.
    Scalar unlisted_each = 0;

    [[nodiscard]] Scalar operator[](ClassId label) const noexcept {
        const auto* entry = detail::find_label(listed, label);
        return entry != nullptr ? entry->probability : unlisted_each;
    }
};

namespace detail {

/// Successive draws are a race in which class i arrives at time Exp(1) / w_i and the first k are kept, so
///     inclusion_i = integral over t of w_i exp(-w_i t) P(fewer than k others have arrived by t).
/// In log t the integrand is smooth and vanishes at both ends, where the trapezoid rule converges geometrically, and
/// one set of nodes serves all classes.
class Race {
public:
    /// `twins` more classes have the last weight. More than `size` of all the classes have a weight above 0.
    Race(const std::vector<double>& weights, std::size_t twins, std::size_t size)
        : log_weights_(Eigen::Map<const Eigen::ArrayXd>(weights.data(), std::ssize(weights)).log()),
          twins_(twins),
          size_(static_cast<Eigen::Index>(size)),
          before_(size_, log_weights_.size() + 1) {}

    Eigen::ArrayXd inclusion() {
        std::vector<double> ranked(log_weights_.begin(), log_weights_.end());
        ranked.insert(ranked.end(), std::min<std::size_t>(twins_, size_), ranked.back());
        std::sort(ranked.begin(), ranked.end(), std::greater());
        // Nobody has arrived before the first node, and more than k have after the last, both to within 1e-16.
        const double first = -38;
        const double last = 4 - ranked[size_];
        const double step = 0.35 / std::sqrt(static_cast<double>(size_ + 1));
        Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(log_weights_.size());
        for (int node = 0; first + node * step < last; ++node) {
            add_node(first + node * step, sums);
        }
        return (sums * step).min(1);
    }

private:
    void add_node(double log_time, Eigen::ArrayXd& sums) {
        const Eigen::ArrayXd rates = (log_weights_ + log_time).min(6).exp();
        const Eigen::ArrayXd arrived = -(-rates).expm1();
        // Column i is the law of the number of arrivals among the twins and the classes before i.
        start_with_twins(rates[rates.size() - 1]);
        for (Eigen::Index i = 0; i < rates.size(); ++i) {
            before_.col(i + 1) = before_.col(i) * (1 - arrived[i]);
            before_.col(i + 1).tail(size_ - 1) += before_.col(i).head(size_ - 1) * arrived[i];
        }
        // Entry c is the chance that fewer than k - c of the classes after i have arrived.
        Eigen::ArrayXd room = Eigen::ArrayXd::Ones(size_);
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

    Eigen::ArrayXd log_weights_;
    std::size_t twins_;
    Eigen::Index size_;
    Eigen::ArrayXXd before_;
};

}  // namespace detail

/// The chance that each class is among the `size` that sample_classes() draws, to about 1e-10.
template <class Scalar>
[[nodiscard]] InclusionProbabilities<Scalar> inclusion_probabilities(const DistributionView<Scalar>& distribution,
                                                                     std::size_t size) {
    detail::check_quiz_size(size, distribution.classes());
    std::vector<double> weights;
    for (const auto& entry : distribution.listed()) {
        if (entry.probability > 0) {
            weights.push_back(entry.probability);
        }
    }
    std::size_t twins = 0;
    if (distribution.rest_each() > 0) {
        weights.push_back(distribution.rest_each());
        twins = distribution.classes() - distribution.listed().size() - 1;
    }
    const std::size_t drawable = weights.size() + twins;
    const Eigen::ArrayXd chances = drawable > size ? detail::Race(weights, twins, size).inclusion()
                                                   : Eigen::ArrayXd::Ones(std::ssize(weights)).eval();
    const double filler =
        drawable < size ? static_cast<double>(size - drawable) / static_cast<double>(distribution.classes() - drawable)
                        : 0;
    Eigen::Index next = 0;
    const auto chance = [&](Scalar weight) { return static_cast<Scalar>(weight > 0 ? chances[next++] : filler); };
    InclusionProbabilities<Scalar> result;
    for (const auto& entry : distribution.listed()) {
        result.listed.push_back({entry.label, chance(entry.probability)});
    }
    result.unlisted_each = chance(distribution.rest_each());
    return result;
}

/// The chance 1 - (1 - f)^q that a class with inclusion probability f is in at least one of q quizzes.
[[nodiscard]] inline double appearance_probability(double inclusion, std::uint64_t quizzes) {
    detail::check_probability("inclusion", inclusion);
    return quizzes == 0 ? 0 : -std::expm1(static_cast<double>(quizzes) * std::log1p(-inclusion));
}

/// The fewest quizzes whose appearance_probability() reaches `chance`. A chance that no number reaches is refused.
[[nodiscard]] inline std::uint64_t quizzes_needed(double inclusion, double chance) {
    detail::check_probability("inclusion", inclusion);
    detail::check_probability("chance", chance);
    if (chance <= inclusion) {
        return chance > 0 ? 1 : 0;
    }
    const double quizzes = std::log1p(-chance) / std::log1p(-inclusion);
    if (inclusion == 0 || quizzes > 0x1p63) {
        detail::fail("chance is ", chance, "; no number of quizzes reaches it when inclusion is ", inclusion);
    }
    // The margin keeps a whole number that rounding has nudged upwards from costing one more quiz.
    return static_cast<std::uint64_t>(std::ceil(quizzes * (1 - 1e-14)));
}

}  // namespace crowdsage
