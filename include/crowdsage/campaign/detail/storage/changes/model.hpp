#pragma once

// The changes to the model and to the features that refits learn from. The rules at the top of changes.hpp hold.

#include <algorithm>
#include <bit>
#include <crowdsage/campaign/detail/storage/values.hpp>
#include <crowdsage/inference/model_data.hpp>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

struct SetModel {
    static constexpr std::uint32_t tag = 17;
    std::uint64_t evidence;  // The number of the last commit to the evidence that it saw.
    std::uint64_t stops;  // How many fits of that evidence in a row were stopped early; 0 once one has run to its end.
    bool pooled;
    ModelData data;
    static void fields(auto& self, auto& visit) {
        visit(self.evidence, self.stops, self.pooled, self.data.integers, self.data.reals);
    }
};

/// One piece of the bytes of a SetModel that is too large for one step of a refit. Pieces from `place` on are dropped.
struct AddModelPiece {
    static constexpr std::uint32_t tag = 53;
    std::uint64_t place;
    RawBytes bytes;
    static void fields(auto& self, auto& visit) { visit(self.place, self.bytes); }
};

/// Applies the SetModel that the pieces make up.
struct JoinModelPieces {
    static constexpr std::uint32_t tag = 54;
    static void fields(auto& /*self*/, auto& /*visit*/) {}
};

/// Changes the model by the patch of an incremental refit.
struct PatchModel {
    static constexpr std::uint32_t tag = 50;
    std::uint64_t evidence;
    ModelData patch;
    static void fields(auto& self, auto& visit) { visit(self.evidence, self.patch.integers, self.patch.reals); }
};

struct SetRefitCounters {
    static constexpr std::uint32_t tag = 46;
    RefitCounters to;
    static void fields(auto& self, auto& visit) {
        auto& fitted = self.to.fitted;
        visit(fitted.items, fitted.votes, fitted.quiz_answers, fitted.known, self.to.quiz_answers, self.to.patched,
              self.to.partial);
    }
};

/// Voids all fits of the evidence before `age`, and makes the next refit a full one.
struct InvalidateFits {
    static constexpr std::uint32_t tag = 44;
    std::uint64_t age;
    bool erasing;  // The EvidenceHistory starts again.
    static void fields(auto& self, auto& visit) { visit(self.age, self.erasing); }
};

/// Snapshots only: the EvidenceHistory, and for each item the number of the commit that last changed its evidence.
struct SetAges {
    static constexpr std::uint32_t tag = 18;
    std::vector<EvidenceMark> evidence;
    std::vector<std::uint64_t> items;
    static void fields(auto& self, auto& visit) { visit(self.evidence, self.items); }
};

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

/// Sets the source of features, and drops all features.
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
