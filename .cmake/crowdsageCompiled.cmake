# Defines crowdsage::compiled from the sources in crowdsage_COMPILED_FOLDER, for the library's own build and for
# find_package(crowdsage). The project that links it builds it, with that project's compiler and flags.
if(TARGET crowdsage_compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
  return()
endif()
cmake_policy(VERSION 3.21)

file(GLOB crowdsage_COMPILED_SOURCES CONFIGURE_DEPENDS "${crowdsage_COMPILED_FOLDER}/*.cpp")
add_library(crowdsage_compiled STATIC EXCLUDE_FROM_ALL ${crowdsage_COMPILED_SOURCES})
target_link_libraries(crowdsage_compiled PUBLIC crowdsage::crowdsage)
target_compile_definitions(crowdsage_compiled PUBLIC CROWDSAGE_COMPILED)
set_target_properties(crowdsage_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Without this, GCC inlines less in position-independent code than in a program.
target_compile_options(crowdsage_compiled PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

# Unlike an alias, an imported target may be linked by a target that its project exports.
add_library(crowdsage::compiled INTERFACE IMPORTED GLOBAL)
target_link_libraries(crowdsage::compiled INTERFACE crowdsage_compiled)
