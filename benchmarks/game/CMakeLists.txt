if(TARGET crowdsage_game)
  add_executable(game_seed seed.cpp)
  target_link_libraries(game_seed PRIVATE crowdsage_game)
endif()
