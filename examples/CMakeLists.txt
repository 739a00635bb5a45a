set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_subdirectory(support)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/plant_game/CMakeLists.txt)
  # Its build folder cannot have the name of its program.
  add_subdirectory(plant_game plant_game_build)
endif()
