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

# The page is compiled into the program, which therefore needs no file beside it.
file(GLOB_RECURSE page CONFIGURE_DEPENDS page/*.css page/*.html page/*.js page/*.svg page/*.yaml)
add_custom_command(OUTPUT page_files.cpp DEPENDS embed_page.cmake ${page} VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake)
add_library(crowdsage_page STATIC page_files.cpp)
target_include_directories(crowdsage_page PRIVATE ..)
target_compile_features(crowdsage_page PRIVATE cxx_std_20)
set_target_properties(crowdsage_page PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# All of the server but its main(), for the load benchmark to set up its project with.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(crowdsage_game STATIC ${sources})
target_link_libraries(crowdsage_game PUBLIC crowdsage_aggregate crowdsage_internal nlohmann_json::nlohmann_json SQLiteCpp
                      PRIVATE crowdsage_page SQLite::SQLite3 PkgConfig::game_packages)
crowdsage_unity_build(crowdsage_game)
set_source_files_properties(http/sockets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(game_server main.cpp)
target_link_libraries(game_server PRIVATE crowdsage_game)
install_program(game_server crowdsage-game)
if(CROWDSAGE_INSTALL)
  install(FILES crowdsage-game.service DESTINATION lib/systemd/system)
  install(FILES page/openapi.yaml DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples/game_server/page)
endif()
