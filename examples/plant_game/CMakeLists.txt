# The benchmarks of the paper's figures link these too, so the simulation is compiled once.
add_library(plant_game_parts STATIC game.cpp report.cpp)
target_link_libraries(plant_game_parts PUBLIC crowdsage_html crowdsage_internal)

add_executable(plant_game main.cpp)
target_link_libraries(plant_game PRIVATE plant_game_parts)
install_program(plant_game crowdsage-simulate)
