# The server needs more packages than the other programs, so it is left out where they are missing.
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig QUIET)
find_package(SQLite3 QUIET)
if(PkgConfig_FOUND AND SQLite3_FOUND)
  find_package(SQLiteCpp QUIET)
  pkg_check_modules(game_packages QUIET IMPORTED_TARGET libsodium libarchive vips-cpp>=8.13)
endif()
if(NOT (SQLiteCpp_FOUND AND game_packages_FOUND))
  message(STATUS "game_server is left out, since it needs pkg-config, libsodium, libarchive, libvips and SQLiteCpp")
  return()
endif()

# All of the server but its main(), for the load benchmark to set up its project with.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(crowdsage_game STATIC ${sources})
target_link_libraries(crowdsage_game PUBLIC crowdsage_aggregate nlohmann_json::nlohmann_json SQLiteCpp
                      PRIVATE SQLite::SQLite3 PkgConfig::game_packages)
target_compile_definitions(crowdsage_game PRIVATE GAME_PAGE="${CMAKE_CURRENT_SOURCE_DIR}/page")
crowdsage_unity_build(crowdsage_game)
set_source_files_properties(http/sockets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(game_server main.cpp)
target_link_libraries(game_server PRIVATE crowdsage_game)
