cmake_minimum_required(VERSION 3.21)
project(crowdsage VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Crowdsourcing labels for thousands of specialist classes")

option(CROWDSAGE_BUILD_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})
option(CROWDSAGE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CROWDSAGE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(CROWDSAGE_WARNINGS_AS_ERRORS "Treat warnings in the project's own programs as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost REQUIRED CONFIG)
find_package(Threads REQUIRED)

add_library(crowdsage INTERFACE)
add_library(crowdsage::crowdsage ALIAS crowdsage)
target_include_directories(crowdsage INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(crowdsage INTERFACE cxx_std_20)
target_link_libraries(crowdsage INTERFACE Eigen3::Eigen Boost::headers Threads::Threads)

# The project's own programs link this; users of the library never see its flags.
add_library(crowdsage_internal INTERFACE)
target_link_libraries(crowdsage_internal INTERFACE crowdsage::crowdsage)
target_compile_options(crowdsage_internal INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                       $<$<BOOL:${CROWDSAGE_WARNINGS_AS_ERRORS}>:-Werror>)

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
