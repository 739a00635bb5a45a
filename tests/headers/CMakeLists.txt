add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

if(CMAKE_VERSION VERSION_LESS 3.24)
  return()
endif()

# The target all_verify_interface_header_sets compiles each of these headers alone, as a user of `library` would.
function(verify_headers name library)
  add_library(${name} INTERFACE)
  target_sources(${name} INTERFACE FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${ARGN})
  target_link_libraries(${name} INTERFACE ${library} crowdsage_flags)
  set_target_properties(${name} PROPERTIES VERIFY_INTERFACE_HEADER_SETS ON)
endfunction()

# These are only parsed, and clang-tidy meets them through the sources that include them.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
verify_headers(compiled_headers crowdsage::compiled ${headers})
list(FILTER headers EXCLUDE REGEX "/include/crowdsage/.*/detail/")
verify_headers(public_headers crowdsage::crowdsage ${headers})
