#pragma once

// What a campaign keeps in order to learn a classifier.

#include <crowdsage/campaign/options.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/learning/features.hpp>
#include <crowdsage/training/examples.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
struct LearningState {
    struct Example {
        ClassId label;    // It may have been merged or split since.
        std::size_t row;  // In example_features.
    };

    FeatureSource source;
    Features features;  // By item.
    Features example_features;
    std::map<ExampleId, Example> examples;
    std::vector<bool> learned;        // By item, as far as it goes: whether its prior is a SetLearnedPrior.
    DistributionTable<Scalar> given;  // The host's priors for those items.
    std::uint64_t age = 0;            // The number of the commit that last changed what only a full fit takes in.

    [[nodiscard]] bool has_learned(ItemId item) const noexcept {
        return index(item) < learned.size() && learned[index(item)];
    }
    [[nodiscard]] std::span<const float> of(ExampleId example) const {
        const auto found = examples.find(example);
        return found != examples.end() ? example_features[found->second.row] : std::span<const float>();
    }

    /// No numbers are fine too.
    void check(std::uint64_t id, std::span<const float> numbers) const {
        if (!numbers.empty()) {
            if (source.size == 0) {
                fail("the campaign has no source of features; call use_features() first");
            }
            check_range("the length of a feature vector", numbers.size(), source.size, source.size);
            features.check(static_cast<std::size_t>(id), numbers);
        }
    }
};

}  // namespace crowdsage::detail
