# Files are read as the programs read them.
if(TARGET crowdsage_support)
  add_executable(audit_quality audit_quality.cpp)
  target_link_libraries(audit_quality PRIVATE crowdsage_support)
endif()
