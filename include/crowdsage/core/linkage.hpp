#pragma once

// The library builds in two ways; docs/architecture.md has the whole picture.
//
// What is slow to compile is declared in a public header and defined in a detail/*_definitions.hpp, which that header
// includes at its end. The CMake target crowdsage::compiled defines CROWDSAGE_COMPILED, and then it does not: the
// sources in crowdsage/compiled/ include the definitions instead, once, and instantiate them for float and double.
