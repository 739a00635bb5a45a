#pragma once

// Learns a classifier from examples, known labels and votes.

#include <concepts>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/learning/classifier.hpp>
#include <cstddef>
#include <optional>

namespace crowdsage {

/// Options of learn_classifier.
struct LearnOptions {
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// Settings to use instead of fitting them.
    std::optional<LearnedSettings> settings{};
    /// How many of the class ids no item can have, as after a merge. No probability is kept back for those.
    std::size_t unused_classes = 0;
};

/// What learn_classifier returns.
template <std::floating_point Scalar>
struct Learned {
    /// The classifier, or nothing if fewer than two classes have a teacher or the features say nothing of the labels.
    std::optional<FeatureClassifier<Scalar>> classifier{};
    /// Priors for the items that have features, each from all that was learned except from that item itself. Without
    /// a classifier no row is set.
    DistributionTable<Scalar> scores{};
    /// The number of teachers: the examples, known items and voted items that the classifier learned from.
    std::size_t teachers = 0;
    /// The classes that have a teacher.
    std::size_t taught_classes = 0;
    /// How often a teacher that is left out gets its own label back, on a sample. Wrong votes lower it. Nothing if no
    /// class has two teachers, or if the settings were given.
    std::optional<double> agreement{};
};

/// Learns a classifier from the examples and the evidence's votes and known labels, and not from its priors. `features`
/// has a row for each item. Give the scores to Evidence::set_priors(), or to combine_classifiers() along with another
/// classifier's.
template <std::floating_point Scalar>
[[nodiscard]] Learned<Scalar> learn_classifier(const Evidence<Scalar>& evidence, const Features& features,
                                               const LabelledFeatures& examples = {}, const LearnOptions& options = {});

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/learning/detail/learn_definitions.hpp>
#endif
