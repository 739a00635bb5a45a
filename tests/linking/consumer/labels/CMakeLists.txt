# A shared library that links crowdsage and is exported, in a folder that finds the package for itself.
if(WAY STREQUAL find_package)
  find_package(crowdsage 0.1 REQUIRED)
endif()

add_library(labels SHARED labels.cpp)
target_link_libraries(labels PUBLIC crowdsage::${LINK})
install(TARGETS labels EXPORT labels)
install(EXPORT labels DESTINATION cmake)
