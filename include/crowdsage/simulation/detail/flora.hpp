#pragma once

// The classes of a simulation: how common they are, and which look alike.

#include <algorithm>
#include <cmath>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <crowdsage/simulation/detail/look_alikes.hpp>
#include <cstddef>
#include <map>
#include <span>
#include <utility>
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

/// That share of the classes, in rising order. Common and rare ones are equally likely.
inline std::vector<ClassId> some_classes(std::size_t classes, double share, Random random) {
    const auto count = static_cast<std::size_t>(std::round(share * static_cast<double>(classes)));
    if (count == 0) {
        return {};
    }
    std::vector<ClassId> some = shuffled_classes(classes, random);
    some.resize(count);
    std::sort(some.begin(), some.end());
    return some;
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

/// Makes two classes look alike: much in one genus, and a little otherwise.
inline void liken(LookAlikes& look_alikes, ClassId a, ClassId b, bool same_genus, Random& random) {
    constexpr double border = 0.2;  // Similarities are even above this within a genus, and below it between genera.
    const double similarity = same_genus ? border + (1 - border) * uniform(random) : border * uniform(random);
    find_or_insert(look_alikes[index(a)], {b, similarity});
    find_or_insert(look_alikes[index(b)], {a, similarity});
}

/// Invents families of genera, and replaces `taxonomy` by them.
inline LookAlikes make_families(std::size_t classes, Random& random, Taxonomy& taxonomy) {
    constexpr std::size_t family_size = 20;  // More than any quiz holds.
    constexpr double new_genus = 0.2;        // So a genus has about five classes, and fills most of a small quiz.
    const std::vector<ClassId> order = shuffled_classes(classes, random);
    LookAlikes look_alikes(classes);
    taxonomy = Taxonomy(classes);
    GroupId family = no_group;
    GroupId genus = no_group;
    for (std::size_t i = 0; i < classes; ++i) {
        family = i % family_size == 0 ? taxonomy.add_group() : family;
        genus = i % family_size == 0 || happens(new_genus, random) ? taxonomy.add_group(family) : genus;
        taxonomy.set_parent(order[i], genus);
        for (std::size_t j = i - i % family_size; j < i; ++j) {
            liken(look_alikes, order[i], order[j], taxonomy.parent(order[j]) == genus, random);
        }
    }
    return look_alikes;
}

/// With each group's classes side by side, a class looks like the relatives that stand near it.
inline LookAlikes related_look_alikes(const Taxonomy& taxonomy, Random& random) {
    constexpr std::size_t reach = 10;  // To either side, which gives as many as an invented family.
    std::vector<std::pair<std::vector<GroupId>, ClassId>> order;  // Each class after its path from the root.
    for (const ClassId label : shuffled_classes(taxonomy.classes(), random)) {
        std::vector<GroupId> path;
        for (GroupId group = taxonomy.parent(label); group != no_group; group = taxonomy.parent(group)) {
            path.insert(path.begin(), group);
        }
        order.emplace_back(std::move(path), label);
    }
    std::stable_sort(order.begin(), order.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    LookAlikes look_alikes(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        for (std::size_t j = i - std::min(i, reach); j < i; ++j) {
            if (!taxonomy.common_ancestor(order[i].second, order[j].second).empty()) {
                liken(look_alikes, order[i].second, order[j].second, order[i].first == order[j].first, random);
            }
        }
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
