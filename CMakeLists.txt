cmake_minimum_required(VERSION 3.21)
project(crowdsage VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Crowdsourcing labels for thousands of specialist classes")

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

crowdsage_part(CROWDSAGE_BUILD_EXAMPLES "Build the example programs" CLI11 nlohmann_json)
crowdsage_part(CROWDSAGE_BUILD_TESTS "Build the tests" Catch2)
crowdsage_part(CROWDSAGE_INSTALL "Let cmake --install install the library")
option(CROWDSAGE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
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

if(CROWDSAGE_INSTALL)
  include(GNUInstallDirs)
  include(CMakePackageConfigHelpers)
  set(config_folder ${CMAKE_INSTALL_DATADIR}/cmake/crowdsage)
  write_basic_package_version_file(crowdsageConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/crowdsage TYPE INCLUDE)
  install(TARGETS crowdsage EXPORT crowdsageTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT crowdsageTargets NAMESPACE crowdsage:: DESTINATION ${config_folder})
  install(FILES .cmake/crowdsageConfig.cmake .cmake/crowdsageDependencies.cmake
                ${PROJECT_BINARY_DIR}/crowdsageConfigVersion.cmake DESTINATION ${config_folder})
  install(FILES LICENSE TYPE DOC)
endif()

if(NOT (CROWDSAGE_BUILD_EXAMPLES OR CROWDSAGE_BUILD_TESTS OR CROWDSAGE_BUILD_BENCHMARKS))
  return()
endif()

# The project's own programs link this; users of the library never see its flags.
add_library(crowdsage_internal INTERFACE)
target_link_libraries(crowdsage_internal INTERFACE crowdsage::crowdsage)
target_compile_options(crowdsage_internal INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                       $<$<BOOL:${CROWDSAGE_WARNINGS_AS_ERRORS}>:-Werror>)

# A target's sources are compiled as one: parsing and instantiating the headers once is most of the saving.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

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
