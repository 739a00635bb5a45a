#pragma once

#include <bit>
#include <crowdsage/inference/detail/pooled/encoding.hpp>
#include <crowdsage/inference/detail/pooled/format_v1.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

// Version 2 of ModelData: version 1, and then the rest of each item's contribution. The structs are frozen, as those
// of version 1 are.

namespace crowdsage::detail::pooled::v2 {

inline constexpr std::size_t parameter_count = v1::parameter_count;

/// The bits of an IEEE 754 float. Among the integers it takes half the room that it would among the reals.
using FloatBits = std::uint32_t;

struct RestOfShare {
    FloatBits guess, tempered;
    static void fields(auto& self, auto& visit) { visit(self.guess, self.tempered); }
};

struct Ratios {
    FloatBits habit, copy;
    static void fields(auto& self, auto& visit) { visit(self.habit, self.copy); }
};

struct Stored {
    v1::Stored base;
    std::vector<RestOfShare> shares;  // One for each entry of base.beliefs.
    std::vector<Ratios> ratios;       // One for each entry of base.votes.
    static void fields(auto& self, auto& visit) { visit(self.base, self.shares, self.ratios); }
};

// --- Conversions ---

[[nodiscard]] inline Stored store(const Model& model) {
    const auto bits = [](float value) { return std::bit_cast<FloatBits>(value); };
    Stored to;
    to.base = v1::store(model);
    v1::convert_list(model.shares.values, to.shares, [&](const Share<float>& from) {
        return RestOfShare{bits(from.guess), bits(from.tempered)};
    });
    v1::convert_list(model.ratios, to.ratios, [&](const Shortcuts<float>& from) {
        return Ratios{bits(from.habit), bits(from.copy)};
    });
    return to;
}

[[nodiscard]] inline Model restore(const Stored& from) {
    const auto real = [](FloatBits bits) { return std::bit_cast<float>(bits); };
    Model to = v1::restore(from.base);
    to.beliefs_only = false;
    check_data(from.shares.size() == to.shares.values.size() && from.ratios.size() == to.votes.values.size(),
               "two lists differ in length");
    for (std::size_t position = 0; position < from.shares.size(); ++position) {
        to.shares.values[position].guess = real(from.shares[position].guess);
        to.shares.values[position].tempered = real(from.shares[position].tempered);
    }
    v1::convert_list(from.ratios, to.ratios, [&](const Ratios& each) {
        return Shortcuts<float>{real(each.habit), real(each.copy)};
    });
    return to;
}

}  // namespace crowdsage::detail::pooled::v2
