add_executable(crowd_speed crowd_speed.cpp)
target_link_libraries(crowd_speed PRIVATE crowdsage_internal)

# The exact optimum comes from LEMON (Debian: liblemon-dev), and the files are read as the programs read them.
find_path(LEMON_INCLUDE_DIR lemon/network_simplex.h)
if(LEMON_INCLUDE_DIR AND TARGET crowdsage_support)
  add_executable(assignment_quality assignment_quality.cpp)
  target_include_directories(assignment_quality SYSTEM PRIVATE ${LEMON_INCLUDE_DIR})
  target_compile_definitions(assignment_quality PRIVATE LEMON_ONLY_TEMPLATES)
  target_link_libraries(assignment_quality PRIVATE crowdsage_support)
else()
  message(STATUS "assignment_quality is left out: it needs LEMON and the example programs")
endif()
