#pragma once

#include <string_view>

namespace fuzz {

/// Reads any bytes as every kind of input file. The first byte chooses the options. Refusing them is fine; it throws
/// std::logic_error if a property that holds for all input does not.
void check_reader(std::string_view bytes);

}  // namespace fuzz
