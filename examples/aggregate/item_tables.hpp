#pragma once

// Tables that say more about the items of a Dataset, and add none.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/dataset.hpp"

namespace support {

struct Strata {
    /// The names of the file's columns, other than the item's.
    std::vector<std::string> columns{};
    /// By stratum, its value in each. The strata are in the order of their values.
    std::vector<std::vector<std::string>> cells{};
    /// Empty if there is no file. An item without a row is in the stratum whose cells are all empty.
    std::vector<std::uint32_t> by_item{};
};

[[nodiscard]] Strata read_strata(const std::string& path, const ReadOptions& options, const Dataset& data,
                                 Notes& notes);

/// By item, its label in an earlier output of aggregate, which may be empty; or nothing if it has no row there.
[[nodiscard]] std::vector<std::optional<std::string>> read_previous(const std::string& path, const ReadOptions& options,
                                                                    const Dataset& data, Notes& notes);

}  // namespace support
