#pragma once

#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace testing {

/// Simulated features: each class has a centre, and its members lie around it. The numbers have very different scales.
class Clusters {
public:
    explicit Clusters(std::uint64_t seed, std::size_t size = 12, double spread = 1)
        : random_(seed), seed_(seed), size_(size), spread_(spread) {}

    std::vector<float> operator()(crowdsage::ClassId label) {
        using crowdsage::portable::uniform;
        crowdsage::Random centre(1000 * seed_ + crowdsage::index(label) + 1);
        std::vector<float> features(size_);
        for (std::size_t place = 0; place < size_; ++place) {
            const double noise = uniform(random_) + uniform(random_) + uniform(random_);
            features[place] = static_cast<float>((2 * uniform(centre) + spread_ * noise) * (place % 3 == 0 ? 1000 : 1));
        }
        return features;
    }

private:
    crowdsage::Random random_;
    std::uint64_t seed_;
    std::size_t size_;
    double spread_;
};

}  // namespace testing
