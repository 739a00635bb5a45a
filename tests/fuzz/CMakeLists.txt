# The readers' properties, which the programs' tests check too.
add_library(fuzz_reader OBJECT reader.cpp)
target_include_directories(fuzz_reader PRIVATE ..)
target_link_libraries(fuzz_reader PUBLIC crowdsage_support)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=fuzzer")
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_reader -fsanitize=fuzzer)
endif()
