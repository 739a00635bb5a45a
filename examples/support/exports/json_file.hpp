#pragma once

#include <memory>

#include "support/tables/reading.hpp"

namespace support {

/// Refuses JSON past the limits, and returns it in the form that the readers take: peerannot's {item: {annotator:
/// label}} with skips for NaN, or else a list of records, such as Label Studio's tasks, as CSV. It returns any other
/// file as it is.
[[nodiscard]] std::shared_ptr<const TextFile> prepare_json(std::shared_ptr<const TextFile> file);

[[nodiscard]] bool is_json(const TextFile& file);

/// Reads peerannot's votes. A list of labels is a hesitant vote, and null is a skip.
void read_nested_votes(const std::shared_ptr<const TextFile>& file, Reading& reading, Rows<AnswerRow>& votes);

}  // namespace support
