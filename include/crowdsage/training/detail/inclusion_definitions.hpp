#pragma once

// inclusion_probabilities() of training/inclusion.hpp.

#include <crowdsage/training/detail/race.hpp>
#include <crowdsage/training/inclusion.hpp>
#include <cstddef>
#include <vector>

namespace crowdsage {

template <class Scalar>
InclusionProbabilities<Scalar> inclusion_probabilities(const DistributionView<Scalar>& distribution, std::size_t size) {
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
    const std::vector<double> chances = drawable > size ? detail::Race<double>(weights, twins, size).inclusion()
                                                        : std::vector<double>(weights.size(), 1);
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
