#pragma once

#include <Eigen/Core>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/inference/detail/pooled/model/constants.hpp>
#include <cstddef>
#include <vector>

// The arrays in which an item is scored, and the estimates that work on them. Real is a double or a Block.
namespace crowdsage::detail::pooled {

/// The numbers of eight slots, which a formula takes at once. Most items have no more.
using Block = Eigen::Array<float, 8, 1>;

/// A number for each slot of an item, in whole blocks. A formula must stay finite on the padding, whose prior is 0.
class BySlot : public std::vector<Block> {
public:
    static constexpr std::size_t width = Block::SizeAtCompileTime;

    void resize(std::size_t blocks) {
        if (blocks != size()) {
            std::vector<Block>::resize(blocks, Block::Zero());
        }
    }

    void fill(std::size_t blocks, float value = 0) {
        resize(blocks);
        for (Block& block : *this) {
            block.setConstant(value);
        }
    }

    [[nodiscard]] float operator()(std::size_t slot) const noexcept {
        return (*this)[slot / width].data()[slot % width];
    }
    [[nodiscard]] float& operator()(std::size_t slot) noexcept { return (*this)[slot / width].data()[slot % width]; }

    /// Scales the numbers to sum to 1, unless all are 0.
    void normalise() noexcept {
        float sum = 0;
        for (const Block& block : *this) {
            sum += block.sum();
        }
        for (Block& block : *this) {
            block *= sum > 0 ? 1 / sum : 0;
        }
    }
};

/// The sum over all slots of term(block), which gives a Block.
template <class Term>
[[nodiscard]] float sum_slots(std::size_t blocks, const Term& term) {
    Block sum = Block::Zero();
    for (std::size_t block = 0; block < blocks; ++block) {
        sum += term(block);
    }
    return sum.sum();
}

[[nodiscard]] inline float narrow(double value) noexcept {
    return static_cast<float>(value);
}

/// pool() for a share of right answers. The pull fades on a record that is far out of line, so that one vandal is
/// found out in a crowd of equals. With z its distance from the level above in standard deviations, the strength is
/// divided by 1 + (z / outlier_distance)^4.
template <class Real = double>
[[nodiscard]] Real pool_accuracy(Given<Real> right, Given<Real> all, Given<Real> above, double strength) noexcept {
    const Real variance = all * (1 + all * narrow(1 / strength)) / 4 + tiny_float;  // The largest that it can be.
    const Real far =
        (right - all * above) * (right - all * above) / (variance * narrow(outlier_distance * outlier_distance));
    return pool<Real>(right, all, above, Real(narrow(strength) / (1 + far * far)));
}

[[nodiscard]] inline double odds_of(double probability) noexcept {
    return probability / (1 - probability + tiny);
}

[[nodiscard]] inline double probability_of(double odds) noexcept {
    return odds / (1 + odds);
}

/// The probability whose odds are `factor` times those of another.
template <class Real = double>
[[nodiscard]] Real with_odds_times(const auto& probability, const auto& factor) noexcept {
    return probability * factor / (probability * factor + (1 - probability));
}

/// The accuracy of a whole crowd.
[[nodiscard]] inline double accuracy_of(const Outcomes<>& answers) noexcept {
    return pool(answers.right, answers.total(), assumed_accuracy, assumed_votes);
}

}  // namespace crowdsage::detail::pooled
