#pragma once

// A linear classifier on features, as learn_classifier() returns it.

#include <concepts>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/model_data.hpp>
#include <crowdsage/learning/features.hpp>
#include <crowdsage/learning/settings.hpp>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail::learning {
struct Model;
}  // namespace detail::learning

/// An example or a class, and how much it resembles something.
template <class Id>
struct Resemblance {
    /// An example's row, or a class.
    Id id;
    /// The cosine between the two, as the classifier sees them: from -1 to 1, and near 0 for unrelated things.
    float similarity;
};

/// Scores new items, and finds what looks alike. It never changes, so copies are cheap and threads can share one.
template <std::floating_point Scalar = double>
class FeatureClassifier {
public:
    /// Restores what save() gave, exactly. Damaged data is refused.
    explicit FeatureClassifier(const ModelData& data);
    /// @cond internal
    explicit FeatureClassifier(std::shared_ptr<const detail::learning::Model> model) : model_(std::move(model)) {}
    /// @endcond

    /// The probabilities of up to 20 leading classes, for an item that the classifier has not learned from.
    [[nodiscard]] Distribution<Scalar> score(std::span<const float> features) const;
    /// Scores each row that has a vector, far more quickly than one at a time.
    [[nodiscard]] DistributionTable<Scalar> score(const Features& features,
                                                  const Parallel& parallel = Parallel()) const;

    /// Up to `count` of the training examples, the most similar first. A label limits them to that class.
    [[nodiscard]] std::vector<Resemblance<std::size_t>> nearest_examples(std::span<const float> features,
                                                                         std::size_t count,
                                                                         ClassId label = no_class) const;
    /// Up to `count` other classes, the most similar first. A class without a teacher takes no part.
    [[nodiscard]] std::vector<Resemblance<ClassId>> look_alikes(ClassId label, std::size_t count) const;

    /// The numbers that were fitted, or given.
    [[nodiscard]] const LearnedSettings& settings() const noexcept;
    /// The classifier as plain numbers: a vector for each class and example, and a square matrix of the features.
    [[nodiscard]] ModelData save() const;

private:
    std::shared_ptr<const detail::learning::Model> model_;
};

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/learning/detail/classifier_definitions.hpp>
#endif
