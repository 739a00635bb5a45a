# Files are read as the programs read them.
if(TARGET crowdsage_support)
  foreach(program inference_speed inference_accuracy taxonomy_speed taxonomy_accuracy)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE crowdsage_support)
  endforeach()
endif()
