#pragma once

// The classes of a simulation: how common they are, and which look alike.

#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <crowdsage/simulation/detail/look_alikes.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <span>
#include <vector>

namespace crowdsage::detail {

inline std::vector<ClassId> shuffled_classes(std::size_t classes, Random& random) {
    std::vector<ClassId> order(classes);
    for (std::size_t label = 0; label < classes; ++label) {
        order[label] = static_cast<ClassId>(label);
    }
    shuffle(order, random);
    return order;
}

/// The Zipf-Mandelbrot law. Ids say nothing of frequency, so a tie that goes to the lowest id gains nothing.
inline std::vector<double> long_tail(std::size_t classes, double exponent, Random& random) {
    std::vector<double> frequencies(classes);
    constexpr double head = 10;  // About this many classes are nearly as common as the commonest.
    double rank = head;
    for (const ClassId label : shuffled_classes(classes, random)) {
        frequencies[index(label)] = std::pow(head / rank++, exponent);
    }
    return frequencies;
}

/// Families of classes that look a little alike, in genera that look much alike.
inline LookAlikes make_families(std::size_t classes, Random& random) {
    constexpr std::size_t family = 20;  // More than any quiz holds.
    constexpr double new_genus = 0.2;   // So a genus has about five classes, and fills most of a small quiz.
    constexpr double border = 0.2;      // Similarities are even above this within a genus, and below it between genera.
    const std::vector<ClassId> order = shuffled_classes(classes, random);
    LookAlikes look_alikes(classes);
    std::size_t genus_start = 0;
    for (std::size_t i = 0; i < classes; ++i) {
        genus_start = i % family == 0 || happens(new_genus, random) ? i : genus_start;
        for (std::size_t j = i - i % family; j < i; ++j) {
            const double similarity =
                j >= genus_start ? border + (1 - border) * uniform(random) : border * uniform(random);
            look_alikes[index(order[i])].push_back({order[j], similarity});
            look_alikes[index(order[j])].push_back({order[i], similarity});
        }
    }
    for (auto& row : look_alikes) {
        std::sort(row.begin(), row.end(), by_label);
    }
    return look_alikes;
}

/// The wrong classes that a real classifier gives most probability to, for each true class. The first has similarity 1.
template <class Scalar>
LookAlikes observed_look_alikes(const DistributionTable<Scalar>& priors, std::span<const ClassId> truth) {
    constexpr std::size_t most = 20;  // As many as an invented family has.
    std::vector<std::map<ClassId, double>> masses(priors.classes());
    for (std::size_t item = 0; item < truth.size(); ++item) {
        for (const auto& entry : priors[static_cast<ItemId>(item)].listed()) {
            if (entry.label != truth[item] && entry.probability > 0) {
                masses[index(truth[item])][entry.label] += entry.probability;
            }
        }
    }
    LookAlikes look_alikes(priors.classes());
    for (std::size_t label = 0; label < masses.size(); ++label) {
        std::vector<ClassProbability<double>> ranked;
        for (const auto& [other, mass] : masses[label]) {
            ranked.push_back({other, mass});
        }
        std::sort(ranked.begin(), ranked.end(), likelier);
        for (std::size_t i = 0; i < std::min(most, ranked.size()); ++i) {
            look_alikes[label].push_back({ranked[i].label, ranked[i].probability / ranked[0].probability});
        }
        std::sort(look_alikes[label].begin(), look_alikes[label].end(), by_label);
    }
    return look_alikes;
}

}  // namespace crowdsage::detail
