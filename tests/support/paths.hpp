#pragma once

#include <string>

// Only paths.cpp knows where this clone is, so the tests compile to the same objects in every clone.
namespace testing {

/// The top of the repository.
[[nodiscard]] std::string source_folder();
/// Where the example programs are built.
[[nodiscard]] std::string programs_folder();

}  // namespace testing
