add_executable(learning_speed learning_speed.cpp)
target_link_libraries(learning_speed PRIVATE crowdsage_internal)

# Files are read as the programs read them.
if(TARGET crowdsage_support)
  add_executable(learning_campaign learning_campaign.cpp)
  target_link_libraries(learning_campaign PRIVATE crowdsage_support crowdsage_internal)
endif()
