set(CROWDSAGE_TEST_TAG "" CACHE STRING "Build and run only the tests with this Catch2 tag, such as threads")

# All that tests/run.sh builds.
add_custom_target(all_tests)

add_subdirectory(support)
add_subdirectory(headers)
if(NOT CROWDSAGE_TEST_TAG)
  add_subdirectory(docs)
  add_subdirectory(linking)
endif()

# Takes a program's name and sources.
function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
  # Tests take far longer to compile than to run, and the library that they call is optimised.
  crowdsage_gcc_flags(${name} PRIVATE -O0)
  # The linker keeps the first copy of an inline function, such as one of Eigen's. That must be the library's.
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_link_options(${name} PRIVATE
        "LINKER:--whole-archive" "$<TARGET_FILE:crowdsage_compiled>" "LINKER:--no-whole-archive")
  endif()
endfunction()

# A folder of tests is one program, test_<topic>. For work on one file, that is also a program, test_<topic>_<file>.
# Sources without a test go into each, and so do the libraries given after the topic.
function(add_topic topic)
  file(GLOB sources CONFIGURE_DEPENDS ${topic}/*.cpp)
  foreach(source IN LISTS sources)
    file(READ ${source} text)
    if(NOT text MATCHES "TEST_CASE")
      list(APPEND helpers ${source})
    elseif(NOT CROWDSAGE_TEST_TAG OR text MATCHES "\\[${CROWDSAGE_TEST_TAG}\\]")
      list(APPEND tests ${source})
    endif()
  endforeach()
  if(NOT tests)
    return()
  endif()

  add_test_program(test_${topic} ${helpers} ${tests})
  target_link_libraries(test_${topic} PRIVATE ${ARGN})
  crowdsage_unity_build(test_${topic})
  add_dependencies(all_tests test_${topic})
  if(CROWDSAGE_TEST_TAG)
    set(filter "[${CROWDSAGE_TEST_TAG}]")
  endif()
  add_test(NAME ${topic} COMMAND test_${topic} ${filter})

  foreach(source IN LISTS tests)
    cmake_path(GET source STEM file)
    add_test_program(test_${topic}_${file} EXCLUDE_FROM_ALL ${helpers} ${source})
    target_link_libraries(test_${topic}_${file} PRIVATE ${ARGN})
    set_target_properties(test_${topic}_${file} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endfunction()

foreach(topic core confusion learning training assignment inference audit evaluation campaign simulation)
  add_topic(${topic})
endforeach()

# storage/ runs the SQL of a page of the manual. Nothing else links SQLite.
find_package(SQLite3 REQUIRED)
add_library(test_sqlite INTERFACE)
target_link_libraries(test_sqlite INTERFACE SQLite::SQLite3)
target_compile_definitions(test_sqlite INTERFACE CROWDSAGE_STORAGE_PAGE="${PROJECT_SOURCE_DIR}/docs/storage.md")
add_topic(storage test_sqlite)

if(CROWDSAGE_BUILD_EXAMPLES)
  add_subdirectory(fuzz)
  add_topic(programs built_programs fuzz_reader crowdsage_html)
endif()
if(TARGET aggregate_mpi)
  add_library(test_launcher INTERFACE)
  target_compile_definitions(test_launcher INTERFACE CROWDSAGE_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  add_executable(aggregate_apart ../examples/mpi/main.cpp mpi/apart/machine_name.cpp)
  target_link_libraries(aggregate_apart PRIVATE crowdsage_aggregate crowdsage_mpi)
  set_target_properties(aggregate_apart PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:aggregate_mpi>)
  add_dependencies(test_launcher aggregate_apart)
  add_topic(mpi built_programs test_launcher)
endif()
