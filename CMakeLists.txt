cmake_minimum_required(VERSION 3.21)
project(crowdsage VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Crowdsourcing labels for thousands of specialist classes")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/.cmake)

# A part is built by default when this is the main project and its packages are there, so installing needs none of them.
function(crowdsage_part name help)
  set(default ${PROJECT_IS_TOP_LEVEL})
  if(default AND NOT DEFINED ${name})
    foreach(package IN LISTS ARGN)
      find_package(${package} QUIET)
      if(NOT ${package}_FOUND)
        message(STATUS "${name} is OFF, since ${package} was not found")
        set(default OFF)
      endif()
    endforeach()
  endif()
  option(${name} "${help}" ${default})
endfunction()

crowdsage_part(CROWDSAGE_BUILD_EXAMPLES "Build the example programs" CLI11 nlohmann_json FastFloat tsl-robin-map utf8proc
               LibArchive)
crowdsage_part(CROWDSAGE_BUILD_TESTS "Build the tests" Catch2 SQLite3)
crowdsage_part(CROWDSAGE_INSTALL "Let cmake --install install the library")
option(CROWDSAGE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(CROWDSAGE_NO_LARGE_PAGES "Never ask the system for large pages" OFF)
option(CROWDSAGE_WARNINGS_AS_ERRORS "Treat warnings in the project's own programs as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(.cmake/crowdsageDependencies.cmake)
if(crowdsage_MISSING)
  message(FATAL_ERROR "${crowdsage_MISSING}If it is installed in an unusual place, add that to CMAKE_PREFIX_PATH.")
endif()

add_library(crowdsage INTERFACE)
add_library(crowdsage::crowdsage ALIAS crowdsage)
target_include_directories(crowdsage INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(crowdsage INTERFACE cxx_std_20)
target_link_libraries(crowdsage INTERFACE Eigen3::Eigen Boost::headers Threads::Threads)
if(CROWDSAGE_NO_LARGE_PAGES)
  target_compile_definitions(crowdsage INTERFACE CROWDSAGE_NO_LARGE_PAGES)
endif()

set(crowdsage_COMPILED_FOLDER ${PROJECT_SOURCE_DIR}/include/crowdsage/compiled)
include(.cmake/crowdsageCompiled.cmake)

if(CROWDSAGE_INSTALL)
  include(GNUInstallDirs)
  include(CMakePackageConfigHelpers)
  set(config_folder ${CMAKE_INSTALL_DATADIR}/cmake/crowdsage)
  configure_package_config_file(.cmake/crowdsageConfig.cmake.in crowdsageConfig.cmake INSTALL_DESTINATION ${config_folder}
                                PATH_VARS CMAKE_INSTALL_INCLUDEDIR NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
  write_basic_package_version_file(crowdsageConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/crowdsage TYPE INCLUDE)
  install(TARGETS crowdsage EXPORT crowdsageTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT crowdsageTargets NAMESPACE crowdsage:: DESTINATION ${config_folder})
  install(FILES .cmake/crowdsageCompiled.cmake .cmake/crowdsageDependencies.cmake ${PROJECT_BINARY_DIR}/crowdsageConfig.cmake
                ${PROJECT_BINARY_DIR}/crowdsageConfigVersion.cmake DESTINATION ${config_folder})
  install(FILES LICENSE TYPE DOC)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(.cmake/reference.cmake)
endif()

if(NOT (CROWDSAGE_BUILD_EXAMPLES OR CROWDSAGE_BUILD_TESTS OR CROWDSAGE_BUILD_BENCHMARKS))
  return()
endif()

include(.cmake/development.cmake)
if(CROWDSAGE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CROWDSAGE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CROWDSAGE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
