#pragma once

// What a simulated annotator sees.

#include <cmath>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/simulation/crowd.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <crowdsage/simulation/detail/look_alikes.hpp>
#include <vector>

namespace crowdsage::detail {

/// An item or an example as it looks to everyone, which is why people's mistakes on it are correlated.
struct Photo {
    ClassId truth;
    double clarity;                       // From 0 to 1.
    std::vector<LookAlike> resemblances;  // Of each class that it brings to mind, the true one too, by class.
};

/// The same generator gives the same photo.
inline Photo make_photo(ClassId truth, const LookAlikes& look_alikes, const CrowdOptions& crowd, Random random) {
    // Most photos are clear, with a mean of 0.82, and even the worst shows something.
    constexpr double worst_blur = 0.9;
    constexpr int blur_rarity = 4;
    Photo photo{truth, 1 - worst_blur * std::pow(uniform(random), blur_rarity), look_alikes[index(truth)]};
    for (LookAlike& other : photo.resemblances) {
        other.similarity *= crowd.confusability * exponential(random);
    }
    find_or_insert(photo.resemblances, {truth, photo.clarity});
    return photo;
}

/// What misleads the classifier on an item also misleads people, in part.
template <class Scalar>
void share_errors(Photo& photo, const DistributionView<Scalar>& prior, const CrowdOptions& crowd) {
    for (const auto& entry : prior.listed()) {
        if (entry.label != photo.truth) {
            find_or_insert(photo.resemblances, {entry.label, 0}).similarity += crowd.shared_error * entry.probability;
        }
    }
}

}  // namespace crowdsage::detail
