#pragma once

// Lists by key in one flat array, and two ways to build them.

#include <algorithm>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/parallel.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// Values grouped by a key below groups(), in one flat array.
template <class Value>
struct Groups {
    std::vector<std::uint32_t> offsets{0};
    Buffer<Value> values;

    [[nodiscard]] std::size_t groups() const noexcept { return offsets.size() - 1; }
    [[nodiscard]] std::span<const Value> operator[](std::size_t key) const noexcept {
        return {values.data() + offsets[key], values.data() + offsets[key + 1]};
    }
    [[nodiscard]] std::span<Value> operator[](std::size_t key) noexcept {
        return {values.data() + offsets[key], values.data() + offsets[key + 1]};
    }
    /// Like operator[], but empty past the last key.
    [[nodiscard]] std::span<const Value> find(std::size_t key) const noexcept {
        return key < groups() ? (*this)[key] : std::span<const Value>{};
    }
    /// Ends a group with the values pushed since the last call.
    void close() { offsets.push_back(static_cast<std::uint32_t>(values.size())); }
};

/// A stable counting sort. visit(source, emit) calls emit(key, value) for each value of a source below `sources`,
/// and must do the same on every call.
template <class Value, class Visit>
Groups<Value> group_by(std::size_t groups, std::size_t sources, const Parallel& parallel, const Visit& visit) {
    // Each part has a counter per key, so more parts than this would cost more memory than they save time.
    constexpr std::size_t most_parts = 4;
    constexpr std::size_t least_sources_per_part = 16384;
    const std::size_t parts =
        std::clamp<std::size_t>(sources / least_sources_per_part, 1, std::min(parallel.threads(), most_parts));
    std::vector<std::vector<std::uint32_t>> cursors(parts);
    const auto for_part = [&](std::size_t part, const auto& emit) {
        const auto end = static_cast<std::size_t>(std::uint64_t{sources} * (part + 1) / parts);
        for (auto source = static_cast<std::size_t>(std::uint64_t{sources} * part / parts); source < end; ++source) {
            visit(source, emit);
        }
    };
    parallel.for_blocks(parts, [&](std::size_t part, std::size_t /*worker*/) {
        cursors[part].resize(groups);
        for_part(part, [counts = cursors[part].data()](std::size_t key, const Value& /*value*/) { ++counts[key]; });
    });
    Groups<Value> result;
    result.offsets.resize(groups + 1);
    std::uint64_t total = 0;
    for (std::size_t key = 0; key < groups; ++key) {
        for (auto& cursor : cursors) {
            const std::uint32_t count = cursor[key];
            cursor[key] = static_cast<std::uint32_t>(total);
            total += count;
        }
        result.offsets[key + 1] = static_cast<std::uint32_t>(total);
    }
    check_count("entries in one table", total);
    result.values = Buffer<Value>(result.offsets.back());
    parallel.for_blocks(parts, [&](std::size_t part, std::size_t /*worker*/) {
        for_part(part, [next = cursors[part].data(), out = result.values.data()](std::size_t key, const Value& value) {
            out[next[key]++] = value;
        });
    });
    return result;
}

/// Joins groups that threads build side by side. fill(key, values) appends one key's values to a std::vector.
/// `fill` is copied for each range of `grain` keys, so it may carry scratch space. `expected` values are reserved.
template <class Value, class Fill>
Groups<Value> build_groups(std::size_t groups, std::size_t grain, const Parallel& parallel, const Fill& fill,
                           std::size_t expected = 0) {
    Groups<Value> result;
    result.values.reserve(expected);
    result.offsets.resize(groups + 1);
    // A round of ranges at a time, so that the pieces stay in the caches and never hold a second copy of the whole.
    constexpr std::size_t ranges_in_a_round = 128;
    std::vector<Padded<std::vector<Value>>> pieces(std::min(ranges_in_a_round, groups / grain + 1));
    for (std::size_t first = 0; first < groups; first += pieces.size() * grain) {
        const std::size_t count = std::min(pieces.size() * grain, groups - first);
        parallel.for_ranges(count, grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            std::vector<Value>& values = pieces[begin / grain].value;
            values.clear();
            Fill own = fill;
            for (std::size_t key = first + begin; key < first + end; ++key) {
                own(key, values);
                result.offsets[key + 1] = static_cast<std::uint32_t>(values.size());
            }
        });
        std::vector<std::size_t> starts{result.values.size()};
        for (std::size_t piece = 0; piece * grain < count; ++piece) {
            starts.push_back(starts.back() + pieces[piece].value.size());
        }
        check_count("entries in one table", starts.back());
        result.values.resize(starts.back());
        parallel.for_ranges(count, grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            std::ranges::copy(pieces[begin / grain].value, result.values.data() + starts[begin / grain]);
            for (std::size_t key = first + begin; key < first + end; ++key) {
                result.offsets[key + 1] += static_cast<std::uint32_t>(starts[begin / grain]);
            }
        });
    }
    return result;
}

}  // namespace crowdsage::detail
