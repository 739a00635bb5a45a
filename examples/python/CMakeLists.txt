# The Python package's extension. pip builds this folder as a project of its own; see docs/python.md.
cmake_minimum_required(VERSION 3.21)
project(crowdsage_python LANGUAGES CXX)

if(EXISTS ${PROJECT_SOURCE_DIR}/library)
  set(root ${PROJECT_SOURCE_DIR}/library)  # In a source distribution.
else()
  get_filename_component(root ${PROJECT_SOURCE_DIR}/../.. ABSOLUTE)
endif()
# Either way, a missing Eigen or Boost is named.
if(DEFINED crowdsage_DIR)
  find_package(crowdsage ${SKBUILD_PROJECT_VERSION} EXACT REQUIRED)  # To save compiling the library again.
else()
  add_subdirectory(${root} library EXCLUDE_FROM_ALL)
endif()

find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "crowdsage needs Python 3.11 or later with its headers (Debian: python3-dev).")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "crowdsage needs nanobind. pip fetches it unless you give --no-build-isolation; then install it first.")
endif()

list(APPEND CMAKE_MODULE_PATH ${root}/.cmake)
foreach(package nlohmann_json FastFloat utf8proc)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "crowdsage needs ${package} (Debian: nlohmann-json3-dev libfast-float-dev libutf8proc-dev).")
  endif()
endforeach()

# The programs' own steps from tables to results, without their files and options. nanobind brings robin_map.h,
# but no robin_set.h.
file(GLOB_RECURSE steps CONFIGURE_DEPENDS ${root}/examples/support/*.cpp ${root}/examples/aggregate/*.cpp
     ${root}/examples/html/*.cpp ${root}/examples/assign/*.cpp ${root}/examples/quiz/*.cpp)
list(FILTER steps EXCLUDE REGEX "/(main|command|command_line|dataset|text_file|item_tables|scores|summary|tables)\\.cpp$")
add_library(steps OBJECT ${steps})
target_include_directories(steps PUBLIC ${root}/examples)
target_include_directories(steps SYSTEM PUBLIC ${NB_DIR}/ext/robin_map/include)
target_link_libraries(steps PUBLIC crowdsage::compiled
                      PRIVATE nlohmann_json::nlohmann_json FastFloat::fast_float utf8proc::utf8proc)
set_target_properties(steps PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      CXX_VISIBILITY_PRESET hidden)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
# With nanobind's own code in a package of its own, one module serves every version of Python.
# That package's name becomes a macro, in which clang-tidy would take a hyphen for a minus.
nanobind_add_module(_core BACKEND_MODULE nanobind_backend BACKEND_PYPI nanobind_backend NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_core PRIVATE steps)
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
target_compile_options(_core PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O2 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion>)
target_compile_options(_core PRIVATE $<$<BOOL:${CROWDSAGE_WARNINGS_AS_ERRORS}>:-Werror>)
nanobind_add_stub(_core_stub MODULE _core OUTPUT _core.pyi PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core
                  PATTERN_FILE ${PROJECT_SOURCE_DIR}/stub_patterns.txt)

install(TARGETS _core LIBRARY DESTINATION crowdsage COMPONENT python)
install(FILES ${PROJECT_BINARY_DIR}/_core.pyi ${root}/LICENSE DESTINATION crowdsage COMPONENT python)
