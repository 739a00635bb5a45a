#pragma once

#include <vector>

#include "support/file_rows.hpp"

namespace support {

/// Reads peerannot's {item: {annotator: label}}. A list of labels is a hesitant vote, and null is a skip.
std::vector<Block<VoteRow>> read_json_votes(const TextFile& file, Collectors& names, Reading& reading);

}  // namespace support
