add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

if(CMAKE_VERSION VERSION_LESS 3.24)
  return()
endif()

# Most of a header's time would go on Eigen/Core. As a clang module, that is parsed once, and unlike a precompiled
# header it is seen only where it is included.
find_file(CROWDSAGE_EIGEN_CORE Eigen/Core HINTS ${EIGEN3_INCLUDE_DIR} PATH_SUFFIXES eigen3)
if(CROWDSAGE_EIGEN_CORE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang AND gcc_style)
  file(CONFIGURE OUTPUT eigen.modulemap CONTENT "module Eigen [system] { header \"${CROWDSAGE_EIGEN_CORE}\" export * }")
  add_compile_options(-fmodules -fno-implicit-module-maps -fmodules-cache-path=modules
                      -fmodule-map-file=${CMAKE_CURRENT_BINARY_DIR}/eigen.modulemap)
  if(CMAKE_CXX_COMPILER_LAUNCHER)
    # What ccache needs in order to cache a use of modules.
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=modules)
  endif()
endif()

# The target all_verify_interface_header_sets compiles each of these headers alone, as a user of `library` would.
function(verify_headers name library)
  add_library(${name} INTERFACE)
  target_sources(${name} INTERFACE FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${ARGN})
  target_link_libraries(${name} INTERFACE ${library} crowdsage_flags)
  set_target_properties(${name} PROPERTIES VERIFY_INTERFACE_HEADER_SETS ON)
endfunction()

# These are only parsed, and clang-tidy meets them through the sources that include them.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
verify_headers(compiled_headers crowdsage::compiled ${headers})
list(FILTER headers EXCLUDE REGEX "/include/crowdsage/.*/detail/")
verify_headers(public_headers crowdsage::crowdsage ${headers})
