#pragma once

#include <crowdsage/learning/learn.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/clusters.hpp"

namespace testing {

using namespace crowdsage;

/// Items whose class is their id modulo the number of classes.
struct Problem {
    static constexpr std::uint32_t voters = 23;

    Problem(std::uint64_t seed, std::size_t classes, std::size_t items, std::size_t size = 12, double spread = 1)
        : clusters(seed, size, spread),
          random(seed),
          evidence({.classes = classes, .items = items, .annotators = voters}) {
        for (std::size_t item = 0; item < items; ++item) {
            features.set(item, clusters(truth(item)));
        }
    }

    [[nodiscard]] ClassId truth(std::size_t item) const { return static_cast<ClassId>(item % evidence.classes()); }

    void add_examples(std::size_t label, std::size_t count) {
        for (; count > 0; --count) {
            examples.features.set(examples.labels.size(), clusters(truth(label)));
            examples.labels.push_back(truth(label));
        }
    }
    void add_examples_of_all(std::size_t count) {
        for (std::size_t label = 0; label < evidence.classes(); ++label) {
            add_examples(label, count);
        }
    }
    /// One vote on each item, which is a guess one time in five.
    void add_votes() {
        for (std::uint32_t item = 0; item < evidence.items(); ++item) {
            const bool guesses = portable::uniform(random) < 0.2;
            evidence.add_vote(ItemId{item}, AnnotatorId{item % voters},
                              truth(guesses ? portable::uniform_index(random, evidence.classes()) : item));
        }
    }

    [[nodiscard]] Learned<double> learn(const LearnOptions& options = {}) const {
        return learn_classifier(evidence, features, examples, options);
    }

    /// The share of the items, of those that are wanted(item), whose best class is right.
    [[nodiscard]] double accuracy(const DistributionTable<double>& scores,
                                  bool (*wanted)(std::size_t) = nullptr) const {
        double right = 0;
        double all = 0;
        for (std::uint32_t item = 0; item < scores.items(); ++item) {
            if (wanted == nullptr || wanted(item)) {
                right += scores[ItemId{item}].top().label == truth(item) ? 1 : 0;
                ++all;
            }
        }
        return right / all;
    }

    Clusters clusters;
    Random random;
    Evidence<double> evidence;
    Features features;
    LabelledFeatures examples;
};

}  // namespace testing
