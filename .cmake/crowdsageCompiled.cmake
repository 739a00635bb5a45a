# Defines crowdsage::compiled, for the library's own build and for find_package(crowdsage). It is the installed library
# crowdsage_PREBUILT where that suits the project, and else the project builds the sources in crowdsage_COMPILED_FOLDER.
if(TARGET crowdsage::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
  return()
endif()
cmake_policy(VERSION 3.21)

# Sets a variable to all that two builds must share in order to be linked: -march=native, for one, changes how Eigen
# aligns its memory. Flags for warnings, debugging and optimising make no difference.
function(crowdsage_describe_abi result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  list(APPEND flags ${options} ${definitions})
  list(FILTER flags EXCLUDE REGEX "^-([WOg][^,]*|pedantic.*|DNDEBUG)$")
  string(REGEX MATCH "^[0-9]+" compiler_version "${CMAKE_CXX_COMPILER_VERSION}")
  get_target_property(own_definitions crowdsage::crowdsage INTERFACE_COMPILE_DEFINITIONS)
  set(${result} ${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR} ${CMAKE_CXX_COMPILER_ID} ${compiler_version}
      Eigen ${Eigen3_VERSION} Boost ${Boost_VERSION} ${flags} ${own_definitions} PARENT_SCOPE)
endfunction()

# Unlike an alias, an imported target may be linked by a target that its project exports.
add_library(crowdsage::compiled INTERFACE IMPORTED GLOBAL)
crowdsage_describe_abi(crowdsage_ABI)
if(EXISTS "${crowdsage_PREBUILT}" AND "${crowdsage_ABI}" STREQUAL "${crowdsage_PREBUILT_ABI}" AND NOT CROWDSAGE_REBUILD)
  target_link_libraries(crowdsage::compiled INTERFACE "${crowdsage_PREBUILT}" crowdsage::crowdsage)
  target_compile_definitions(crowdsage::compiled INTERFACE CROWDSAGE_COMPILED)
  return()
endif()

# The objects without the campaign are a target of their own, so that a program which needs no more can link sooner.
file(GLOB crowdsage_SOURCES CONFIGURE_DEPENDS "${crowdsage_COMPILED_FOLDER}/*.cpp")
set(crowdsage_CAMPAIGN_SOURCES "${crowdsage_COMPILED_FOLDER}/campaign.cpp" "${crowdsage_COMPILED_FOLDER}/simulation.cpp")
list(REMOVE_ITEM crowdsage_SOURCES ${crowdsage_CAMPAIGN_SOURCES})
add_library(crowdsage_batch_objects OBJECT EXCLUDE_FROM_ALL ${crowdsage_SOURCES})
add_library(crowdsage_compiled STATIC EXCLUDE_FROM_ALL ${crowdsage_CAMPAIGN_SOURCES} $<TARGET_OBJECTS:crowdsage_batch_objects>)
foreach(crowdsage_TARGET crowdsage_batch_objects crowdsage_compiled)
  target_link_libraries(${crowdsage_TARGET} PUBLIC crowdsage::crowdsage)
  target_compile_definitions(${crowdsage_TARGET} PUBLIC CROWDSAGE_COMPILED)
  set_target_properties(${crowdsage_TARGET} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # Without this, GCC inlines less in position-independent code than in a program.
  target_compile_options(${crowdsage_TARGET} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
endforeach()
target_link_libraries(crowdsage::compiled INTERFACE crowdsage_compiled)
