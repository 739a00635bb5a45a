#pragma once

// The constructors of World, which decide how common the classes are and which look alike.

#include <algorithm>
#include <cmath>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/simulation/detail/classifier.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <crowdsage/simulation/world.hpp>
#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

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

/// Makes two classes look alike: much in one genus, and a little otherwise.
inline void make_alike(LookAlikes& look_alikes, ClassId a, ClassId b, bool same_genus, Random& random) {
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
        if (i % family_size == 0) {
            family = taxonomy.add_group();
        }
        if (i % family_size == 0 || happens(new_genus, random)) {
            genus = taxonomy.add_group(family);
        }
        taxonomy.set_parent(order[i], genus);
        for (std::size_t j = i - i % family_size; j < i; ++j) {
            make_alike(look_alikes, order[i], order[j], taxonomy.parent(order[j]) == genus, random);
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
                make_alike(look_alikes, order[i].second, order[j].second, order[i].first == order[j].first, random);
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

}  // namespace detail

template <std::floating_point Scalar>
World<Scalar>::World(const WorldOptions& options) {
    invent(options, options.classes);
}

template <std::floating_point Scalar>
World<Scalar>::World(const WorldOptions& options, Taxonomy taxonomy) : taxonomy_(std::move(taxonomy)) {
    invent(options, taxonomy_.classes());
}

template <std::floating_point Scalar>
void World<Scalar>::invent(const WorldOptions& options, std::size_t classes) {
    detail::check_range("the number of classes", classes, 2, max_count);
    detail::check_range("tail", options.tail, 0, 10);
    detail::check_probability("classifier_accuracy", options.classifier_accuracy);
    detail::check_range("overconfidence", options.overconfidence, -1, 1);
    detail::check_range("listed", options.listed, 1, max_count);
    detail::check_range("the number of items", options.items, 0, max_count / options.listed);
    detail::check_probability("lacking_share", options.lacking_share);
    Random random = detail::stream(options.seed, detail::Stream::lacking);
    lacking_ = detail::shuffled_classes(classes, random);  // Common and rare classes are equally likely to be lacking.
    lacking_.resize(static_cast<std::size_t>(std::round(options.lacking_share * static_cast<double>(classes))));
    std::sort(lacking_.begin(), lacking_.end());
    random = detail::stream(options.seed, detail::Stream::classes);
    const std::vector<double> frequencies = detail::long_tail(classes, options.tail, random);
    look_alikes_ = taxonomy_.classes() > 0 ? detail::related_look_alikes(taxonomy_, random)
                                           : detail::make_families(classes, random, taxonomy_);
    const detail::WeightedChoice common(frequencies);
    truth_.resize(options.items);
    std::generate(truth_.begin(), truth_.end(), [&] { return static_cast<ClassId>(common(random)); });
    random = detail::stream(options.seed, detail::Stream::classifier);
    priors_ =
        detail::SimulatedClassifier(truth_, look_alikes_, frequencies, random)
            .probabilities<Scalar>(options.classifier_accuracy, options.classifier_accuracy + options.overconfidence,
                                   options.listed, lacking_);
}

template <std::floating_point Scalar>
World<Scalar>::World(DistributionTable<Scalar> priors, std::vector<ClassId> truth, Taxonomy taxonomy)
    : priors_(std::move(priors)), truth_(std::move(truth)), taxonomy_(std::move(taxonomy)) {
    detail::check_taxonomy_fits(taxonomy_, classes());
    detail::check_range("the number of classes", classes(), 2, max_count);
    if (truth_.size() != priors_.items()) {
        detail::fail("there are ", truth_.size(), " true classes for ", priors_.items(),
                     " items; each item must have one");
    }
    for (const ClassId label : truth_) {
        detail::check_id("true class", label, classes());
    }
    look_alikes_ = detail::observed_look_alikes(priors_, truth_);
}

}  // namespace crowdsage
