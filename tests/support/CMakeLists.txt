# What every program of tests links: the library, Catch2 and a main().
add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE ..)
target_link_libraries(test_support INTERFACE crowdsage_internal)

find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_link_libraries(test_support INTERFACE Catch2::Catch2WithMain)
elseif(Catch2_VERSION VERSION_GREATER_EQUAL 2.13)
  add_library(test_main STATIC main.cpp)
  target_link_libraries(test_main PUBLIC Catch2::Catch2 PRIVATE crowdsage::crowdsage)
  crowdsage_gcc_flags(test_main PRIVATE -O0)
  target_link_libraries(test_support INTERFACE test_main)
else()
  message(FATAL_ERROR "The tests need Catch2 2.13 or later, and found ${Catch2_VERSION}")
endif()

if(CROWDSAGE_BUILD_EXAMPLES)
  set(programs_folder "$<TARGET_FILE_DIR:aggregate>")
  # Tests link this to run the programs, so it has them built first.
  add_library(built_programs INTERFACE)
  add_dependencies(built_programs programs)
endif()

add_library(test_paths STATIC paths.cpp)
target_link_libraries(test_paths PRIVATE crowdsage_internal)
target_compile_definitions(test_paths PRIVATE CROWDSAGE_SOURCE="${PROJECT_SOURCE_DIR}" CROWDSAGE_PROGRAMS="${programs_folder}")
target_link_libraries(test_support INTERFACE test_paths)
