#pragma once

// The few numbers that learn_classifier() fits. docs/model.md has their formulas.

#include <crowdsage/core/error.hpp>

namespace crowdsage {

/// A classifier's settings. They are fitted on all labels together, so no one item has much say in them.
struct LearnedSettings {
    /// How little the features are whitened. Few or noisy labels need more.
    double ridge = 16;
    /// The correlation between two members of one class. The lower it is, the less a class's few members are trusted.
    double likeness = 0.25;
    /// Multiplies the scores before they become probabilities.
    double sharpness = 1.5;
    /// The share of the probability that is spread evenly over the classes which have a teacher.
    double floor = 0.2;
    /// The share that is left for the classes which have none.
    double unseen = 0;
    /// The items that each class is taken to have, besides those that are labelled.
    double assumed_items = 1;

    friend bool operator==(const LearnedSettings&, const LearnedSettings&) = default;
};

namespace detail {

inline void check_settings(const LearnedSettings& settings) {
    check_range("ridge", settings.ridge, 0.01, 1e6);
    check_range("likeness", settings.likeness, 1e-3, 0.99);
    check_range("sharpness", settings.sharpness, 0, 1e3);
    check_probability("floor", settings.floor);
    check_probability("unseen", settings.unseen);
    check_range("assumed_items", settings.assumed_items, 1e-3, 1e12);
}

}  // namespace detail
}  // namespace crowdsage
