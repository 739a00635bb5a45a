#pragma once

#include <algorithm>
#include <array>
#include <crowdsage/inference/detail/pooled/case.hpp>
#include <crowdsage/inference/detail/pooled/climber.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <span>
#include <vector>

// Adds up the gradients of a sample's items.

namespace crowdsage::detail::pooled {

struct ItemSlope {
    std::array<double, parameter_fields.size()> gradient;
    double weight;

    [[nodiscard]] static ItemSlope of(const ParameterVector& values, double item_weight = 1) noexcept {
        ItemSlope slope{{}, item_weight};
        std::copy_n(values.data(), slope.gradient.size(), slope.gradient.begin());
        return slope;
    }
};

/// fill(begin, slopes) sets those of this shard's items from `begin` on. A sample is small, so every shard gets all of
/// them and adds them up in the same order.
template <class Fill>
[[nodiscard]] Slopes sum_slopes(std::size_t items, const Team& team, const Fill& fill) {
    std::vector<ItemSlope> slopes(items);
    team.for_ranges(items, case_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        fill(begin, std::span(slopes).subspan(begin, end - begin));
    });
    slopes = team.shards.gather(std::move(slopes));
    return sum_ranges<Slopes>(slopes.size(), case_grain, team,
                              [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                  Slopes sum;
                                  for (const ItemSlope& slope : std::span(slopes).subspan(begin, end - begin)) {
                                      sum.add(ParameterVector(slope.gradient.data()), slope.weight);
                                  }
                                  return sum;
                              });
}

}  // namespace crowdsage::detail::pooled
