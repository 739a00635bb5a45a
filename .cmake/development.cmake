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

# Everything of the project's own links this.
add_library(crowdsage_internal INTERFACE)
target_link_libraries(crowdsage_internal INTERFACE crowdsage::compiled)

set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    $<$<BOOL:${CROWDSAGE_WARNINGS_AS_ERRORS}>:-Werror>)
# With __FILE__ relative to the repository, an object is the same in every clone.
set(relative_paths "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
crowdsage_gcc_flags(crowdsage_internal INTERFACE ${warnings} ${relative_paths})
crowdsage_gcc_flags(crowdsage_compiled PRIVATE ${warnings} ${relative_paths})

# To build without ccache, set CROWDSAGE_CCACHE to OFF. The base directory lets clones share its cache.
find_program(CROWDSAGE_CCACHE ccache)
if(CROWDSAGE_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CROWDSAGE_CCACHE})
  set_target_properties(crowdsage_compiled PROPERTIES CXX_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}")
endif()

# A unity build compiles all of a target's sources as one, so it parses and instantiates the headers once.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
