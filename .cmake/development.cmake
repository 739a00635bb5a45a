# How the project's own programs, tests and benchmarks are built. Users of the library see none of it.

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
  set(gcc_style TRUE)
endif()

# Takes a target, a scope and flags in GCC's style. A compiler with another style gets none of them.
function(crowdsage_gcc_flags target scope)
  if(gcc_style)
    target_compile_options(${target} ${scope} ${ARGN})
  endif()
endfunction()

# With __FILE__ relative to the repository, an object is the same in every clone.
set(flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    $<$<BOOL:${CROWDSAGE_WARNINGS_AS_ERRORS}>:-Werror> "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
add_library(crowdsage_flags INTERFACE)
crowdsage_gcc_flags(crowdsage_flags INTERFACE ${flags})
crowdsage_gcc_flags(crowdsage_compiled PRIVATE ${flags})
crowdsage_gcc_flags(crowdsage_batch_objects PRIVATE ${flags})

# What the programs that work on files link: the compiled library without the campaign and the simulation.
add_library(crowdsage_batch STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:crowdsage_batch_objects>)
target_link_libraries(crowdsage_batch PUBLIC crowdsage::crowdsage crowdsage_flags)
target_compile_definitions(crowdsage_batch PUBLIC CROWDSAGE_COMPILED)

# What the other programs, the tests and the benchmarks link.
add_library(crowdsage_internal INTERFACE)
target_link_libraries(crowdsage_internal INTERFACE crowdsage::compiled crowdsage_flags)

# To build without ccache, set CROWDSAGE_CCACHE to OFF. Clones share its cache, since it is told to ignore their paths.
find_program(CROWDSAGE_CCACHE ccache)
if(CROWDSAGE_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      "CCACHE_IGNOREOPTIONS=-fsanitize-blacklist=* -fmodule-map-file=*" ${CROWDSAGE_CCACHE})
  set_target_properties(crowdsage_compiled crowdsage_batch_objects
                        PROPERTIES CXX_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}")
endif()

option(CROWDSAGE_UNITY_BUILD "Compile the sources of a program, or of a folder of tests, as one" ON)
option(CROWDSAGE_UNITY_LIBRARY "Do so for crowdsage::compiled too, which is less work but uses one core" OFF)

# A unity build parses and instantiates the headers once for the whole target, and that is most of a source's time.
function(crowdsage_unity_build target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CROWDSAGE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

if(CROWDSAGE_UNITY_LIBRARY)
  crowdsage_unity_build(crowdsage_compiled)
  crowdsage_unity_build(crowdsage_batch_objects)
endif()
