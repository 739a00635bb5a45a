#pragma once

// The changes to features, and to the scores that are learned from them. The rules at the top of changes.hpp hold.

#include <algorithm>
#include <bit>
#include <crowdsage/campaign/detail/storage/values.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace crowdsage::detail {

/// A feature vector as the bits of its floats, which take less room than the doubles that reals are stored as.
struct FeatureBits {
    std::vector<std::uint32_t> bits{};

    [[nodiscard]] static FeatureBits of(std::span<const float> features) {
        FeatureBits made{std::vector<std::uint32_t>(features.size())};
        std::ranges::transform(features, made.bits.begin(),
                               [](float one) { return std::bit_cast<std::uint32_t>(one); });
        return made;
    }
    [[nodiscard]] std::vector<float> floats() const {
        std::vector<float> features(bits.size());
        std::ranges::transform(bits, features.begin(), [](std::uint32_t one) { return std::bit_cast<float>(one); });
        return features;
    }
};

/// It drops all features.
struct UseFeatures {
    static constexpr std::uint32_t tag = 55;
    FeatureSource source;
    static void fields(auto& self, auto& visit) { visit(self.source.name, self.source.size); }
};

struct SetFeatures {
    static constexpr std::uint32_t tag = 56;
    ItemId item;
    FeatureBits features;
    static void fields(auto& self, auto& visit) { visit(self.item, self.features.bits); }
};

struct SetExampleFeatures {
    static constexpr std::uint32_t tag = 57;
    ExampleId example;
    ClassId label;
    FeatureBits features;
    static void fields(auto& self, auto& visit) { visit(self.example, self.label, self.features.bits); }
};

/// Scores that a refit has learned, which stand in for the host's until the next SetPrior. An empty row gives the
/// host's back. They follow from the evidence, so they are no news to the model.
template <class Scalar>
struct SetLearnedPrior {
    static constexpr std::uint32_t tag = 58;
    ItemDistribution<Scalar> row;
    static void fields(auto& self, auto& visit) { visit(self.row.item, self.row.listed, self.row.rest); }
};

/// Snapshots only: LearningState::age.
struct SetLearningAge {
    static constexpr std::uint32_t tag = 59;
    std::uint64_t age;
    static void fields(auto& self, auto& visit) { visit(self.age); }
};

}  // namespace crowdsage::detail
