#pragma once

#include <memory>

#include "support/tables/reading.hpp"

namespace support {

/// Reads a .npy file with a row for each item and a column for each class.
[[nodiscard]] Rows<PriorRow> read_numpy(const std::shared_ptr<const TextFile>& file, const ArrayNames& names,
                                        Reading& reading);

}  // namespace support
