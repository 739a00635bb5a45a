#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/posterior.hpp>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

// Multiplying the probabilities of any number of votes without underflow.

namespace crowdsage::detail::pooled {

/// A product for each slot. It moves to logarithms only when there are enough votes to need them.
class Likelihood {
public:
    /// Starts afresh. `slots` counts the lump's too.
    void reset(std::size_t slots) {
        if (product_.size() < slots) {
            product_.resize(slots);
        }
        slots_ = slots;
        logs_.clear();
        factors_ = 0;
    }

    /// Multiplies each by probability(slot) to the power `weight`.
    template <class Probability>
    void multiply(float weight, const Probability& probability) {
        if (factors_ == votes_per_product) {
            spill();
        }
        double* product = product_.data();
        const bool first = factors_++ == 0;
        for (std::size_t slot = 0; slot < slots_; ++slot) {
            const double factor = probability(slot) + least_vote_probability;
            product[slot] = (first ? 1 : product[slot]) * (weight == 1 ? factor : std::pow(factor, weight));
        }
    }

    /// The products to the power `exponent`, up to a common factor. Call it once.
    [[nodiscard]] std::span<const double> finish(double exponent = 1) {
        const std::span<double> values(product_.data(), slots_);
        if (factors_ == 0) {
            std::ranges::fill(values, 1);
        } else if (!logs_.empty()) {
            spill();
            std::ranges::transform(logs_, values.begin(), [exponent](double sum) { return sum * exponent; });
            softmax(values);
            for (double& value : values) {
                value = std::max(value, least_likelihood);
            }
        } else if (exponent != 1) {
            // Two loops let the processor overlap the calls, which is faster than std::pow.
            std::ranges::for_each(values, [exponent](double& value) { value = std::log(value) * exponent; });
            std::ranges::for_each(values, [](double& value) { value = std::exp(value); });
        }
        return values;
    }

private:
    void spill() {
        logs_.resize(slots_);
        for (std::size_t slot = 0; slot < slots_; ++slot) {
            logs_[slot] += std::log(product_[slot]);
        }
        factors_ = 0;
    }

    std::vector<double> product_;  // Of the factors since the last spill.
    std::vector<double> logs_;     // Of all earlier ones.
    std::size_t slots_ = 0;
    std::size_t factors_ = 0;
};

}  // namespace crowdsage::detail::pooled
