set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Installs a program, if it was built, under a name that is safe in a shared folder.
function(install_program target name)
  if(CROWDSAGE_INSTALL)
    install(PROGRAMS $<TARGET_FILE:${target}> TYPE BIN RENAME ${name} OPTIONAL)
  endif()
endfunction()

add_subdirectory(support)

# Pages with tables and plots, for the programs' reports.
add_library(crowdsage_html STATIC html/page.cpp html/plot.cpp)
target_link_libraries(crowdsage_html PUBLIC crowdsage_support)

foreach(program quiz assign)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${program}/*.cpp)
  add_executable(${program} ${sources})
  crowdsage_unity_build(${program})
  target_link_libraries(${program} PRIVATE crowdsage_support)
  install_program(${program} crowdsage-${program})
endforeach()

# All of aggregate but its main(), which aggregate_mpi replaces.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS aggregate/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(crowdsage_aggregate STATIC ${sources})
crowdsage_unity_build(crowdsage_aggregate)
target_link_libraries(crowdsage_aggregate PUBLIC crowdsage_html)
add_executable(aggregate aggregate/main.cpp)
target_link_libraries(aggregate PRIVATE crowdsage_aggregate)
install_program(aggregate crowdsage-aggregate)
add_custom_target(programs DEPENDS aggregate quiz assign)

add_executable(quickstart quickstart.cpp)
target_link_libraries(quickstart PRIVATE crowdsage_internal)
# It labels two items, so optimising it would only slow the build.
crowdsage_gcc_flags(quickstart PRIVATE -O0)

# A build folder cannot have the name of its program.
add_subdirectory(plant_game plant_game_build)
add_dependencies(programs plant_game)

option(CROWDSAGE_BUILD_MPI "Build aggregate_mpi with the examples, if MPI is there" ON)
if(CROWDSAGE_BUILD_MPI)
  add_subdirectory(mpi)
endif()

option(CROWDSAGE_BUILD_GAME "Build game_server with the examples, if its packages are there" ON)
if(CROWDSAGE_BUILD_GAME)
  add_subdirectory(game_server game_server_build)
endif()
