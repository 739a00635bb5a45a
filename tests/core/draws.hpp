#pragma once

#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <numeric>
#include <vector>

namespace testing {

/// `count` different classes in random order.
inline std::vector<crowdsage::ClassId> some_classes(crowdsage::Random& random, std::size_t classes, std::size_t count) {
    std::vector<crowdsage::ClassId> labels;
    labels.reserve(classes);
    for (std::size_t label = 0; label < classes; ++label) {
        labels.push_back(static_cast<crowdsage::ClassId>(label));
    }
    crowdsage::portable::shuffle(labels, random);
    labels.resize(count);
    return labels;
}

/// Valid entries that leave some class unlisted. They are sixty-fourths, which sum exactly and often tie.
template <class Scalar>
std::vector<crowdsage::ClassProbability<Scalar>> some_entries(crowdsage::Random& random, std::size_t classes) {
    using crowdsage::portable::uniform_index;
    std::vector<crowdsage::ClassProbability<Scalar>> listed;
    std::size_t left = 64;
    for (const auto label : some_classes(random, classes, uniform_index(random, classes))) {
        const std::size_t share = std::min(left, 8 * uniform_index(random, 4));
        listed.push_back({label, static_cast<Scalar>(share) / 64});
        left -= share;
    }
    return listed;
}

/// One probability per class, straight from the definition.
template <class Scalar>
std::vector<Scalar> spelled_out(const std::vector<crowdsage::ClassProbability<Scalar>>& listed, std::size_t classes) {
    Scalar rest = 1;
    for (const auto& entry : listed) {
        rest -= entry.probability;
    }
    std::vector<Scalar> dense(classes, rest / static_cast<Scalar>(classes - listed.size()));
    for (const auto& entry : listed) {
        dense[index(entry.label)] = entry.probability;
    }
    return dense;
}

template <class Scalar>
std::vector<Scalar> spelled_out(const crowdsage::DistributionView<Scalar>& distribution) {
    const auto dense = distribution.to_dense();
    return {dense.begin(), dense.end()};
}

}  // namespace testing
