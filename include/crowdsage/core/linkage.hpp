#pragma once

// The library builds in two ways; docs/architecture.md has the whole picture.
//
// What is slow to compile is declared in a public header and defined in a detail/*_definitions.hpp, which that header
// includes at its end. The CMake target crowdsage::compiled defines CROWDSAGE_COMPILED, and then it does not: the
// sources in crowdsage/compiled/ include the definitions instead, once, and instantiate them for float and double.
//
// A plain inline function makes every file that includes it instantiate all that it calls, which for Boost.Math takes
// seconds. A public one cannot become a template, since programs take its address. So a detail/*_on_demand.hpp puts its
// body in a template, and defines it as a friend of a class template, which is compiled only where it is used. The
// friend does no more than forward, since GCC 12 refuses local variables there.
