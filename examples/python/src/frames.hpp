#pragma once

// Data frames as the programs' readers take them.

#include <nanobind/nanobind.h>

#include "support/tables/reading.hpp"

namespace binding {

/// Takes a dict with the frame's `name` and its `text`, which is CSV.
[[nodiscard]] support::File to_file(nanobind::handle table);

/// Takes the dict that crowdsage/_layout.py makes.
[[nodiscard]] support::ReadOptions to_options(nanobind::handle reading, std::size_t threads);

}  // namespace binding
