find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  add_library(test_main INTERFACE)
  target_link_libraries(test_main INTERFACE Catch2::Catch2WithMain)
elseif(Catch2_VERSION VERSION_GREATER_EQUAL 2.13)
  add_library(test_main STATIC support/main.cpp)
  target_link_libraries(test_main PUBLIC Catch2::Catch2)
  crowdsage_gcc_flags(test_main PRIVATE -O0)
else()
  message(FATAL_ERROR "The tests need Catch2 2.13 or later, and found ${Catch2_VERSION}")
endif()

# All that tests/run.sh builds.
add_custom_target(all_tests)

# One program for each folder of tests.
function(add_topic topic)
  file(GLOB sources CONFIGURE_DEPENDS ${topic}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test_${topic} ${sources} ${ARGN})
  target_include_directories(test_${topic} PRIVATE .)
  target_link_libraries(test_${topic} PRIVATE crowdsage_internal test_main)
  # The tests take far longer to compile than to run.
  crowdsage_gcc_flags(test_${topic} PRIVATE $<$<CONFIG:Release>:-O1>)
  set_target_properties(test_${topic} PROPERTIES UNITY_BUILD ON)
  add_test(NAME ${topic} COMMAND test_${topic})
  add_dependencies(all_tests test_${topic})
endfunction()

foreach(topic core confusion training assignment inference evaluation campaign simulation)
  add_topic(${topic})
endforeach()
# These run in no time even without optimisation.
foreach(topic core confusion training evaluation)
  crowdsage_gcc_flags(test_${topic} PRIVATE -O0)
endforeach()
add_subdirectory(docs)

if(CROWDSAGE_BUILD_EXAMPLES)
  add_topic(programs fuzz/reader.cpp)
  add_library(test_paths STATIC support/paths.cpp)
  target_link_libraries(test_paths PRIVATE crowdsage_internal)
  target_compile_definitions(test_paths PRIVATE CROWDSAGE_PROGRAMS="$<TARGET_FILE_DIR:aggregate>"
                                                CROWDSAGE_SOURCE="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_programs PRIVATE crowdsage_support test_paths)
  # Its time goes into the programs that it starts.
  crowdsage_gcc_flags(test_programs PRIVATE -O0)
  add_dependencies(test_programs aggregate quiz assign)
  add_dependencies(all_tests programs)
endif()
