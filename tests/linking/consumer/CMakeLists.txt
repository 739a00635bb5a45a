# Another project that gets crowdsage in the way that WAY names, and links the target that LINK names.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(crowdsage GIT_REPOSITORY ${SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(crowdsage)
elseif(WAY STREQUAL add_subdirectory)
  add_subdirectory(${SOURCE} crowdsage)
endif()

add_subdirectory(labels)
if(WAY STREQUAL find_package)
  # That folder has found it already, and doing so again must be harmless.
  find_package(crowdsage 0.1 REQUIRED)
  find_package(crowdsage 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp $<$<STREQUAL:${LINK},compiled>:entry_points.cpp>)
target_link_libraries(consumer PRIVATE labels crowdsage::${LINK})

foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS LINK_OPTIONS)
  get_target_property(flags crowdsage::crowdsage INTERFACE_${property})
  if(flags)
    message(FATAL_ERROR "crowdsage::crowdsage passes on ${flags}")
  endif()
endforeach()
if(CMAKE_BUILD_TYPE OR TARGET crowdsage_internal)
  message(FATAL_ERROR "crowdsage has set its consumer's build type, or added targets of its own")
endif()
