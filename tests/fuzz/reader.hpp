#pragma once

#include <string_view>

namespace fuzz {

/// Reads any bytes as an input file. The first byte chooses the options, and the second the kind of file. Refusing them
/// is fine; it throws std::logic_error if a property that holds for all input does not.
void check_reader(std::string_view bytes);

}  // namespace fuzz
