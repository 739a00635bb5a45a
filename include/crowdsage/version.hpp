#pragma once

// The library's version.

/// The version as text. CMake, the programs and the Python package take theirs from here.
#define CROWDSAGE_VERSION "1.0.0"
/// The version as one number for `#if`: 10000 times the major version, plus 100 times the minor one, plus the patch.
#define CROWDSAGE_VERSION_NUMBER 10000
