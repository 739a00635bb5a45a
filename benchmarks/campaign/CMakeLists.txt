add_executable(campaign_speed campaign_speed.cpp)
target_link_libraries(campaign_speed PRIVATE crowdsage_internal)

# Files are read as the programs read them.
if(TARGET crowdsage_support)
  add_executable(campaign_replay campaign_replay.cpp)
  target_link_libraries(campaign_replay PRIVATE crowdsage_support crowdsage_internal)
endif()
