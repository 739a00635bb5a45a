#pragma once

// What a table's cells say of its layout, where its header leaves doubt.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/tables/table.hpp"

namespace support {

/// A table's first rows, up to any that cannot be parsed.
[[nodiscard]] Sample first_rows(const Table& table);

/// The columns that do not belong in a wide table. A class's holds numbers. An annotator's, if it is mostly
/// filled, shares some value with another of them.
[[nodiscard]] Columns odd_columns(const Table& table, const Columns& columns);

/// The first item that has had a row before, with its offset. If `strict`, a gap or a fraction counts as well.
[[nodiscard]] std::optional<std::pair<std::string, std::size_t>> repeated_item(const Table& table, bool strict);

/// The cells of the header that look like data: fractions, gaps, and values that stand elsewhere too. There are none if
/// it only numbers its columns, since labels are often numbers as well.
[[nodiscard]] std::vector<std::string> data_in_header(const Table& table);

}  // namespace support
