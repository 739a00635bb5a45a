#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <vector>

// The arrays in which an item is scored.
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

}  // namespace crowdsage::detail::pooled
