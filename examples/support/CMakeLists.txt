foreach(package CLI11 nlohmann_json FastFloat tsl-robin-map Iconv LibArchive utf8proc)
  find_package(${package} REQUIRED)
endforeach()

# File formats and the command line, shared by the programs.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(crowdsage_support STATIC ${sources})
target_include_directories(crowdsage_support PUBLIC ..)
target_link_libraries(crowdsage_support PUBLIC crowdsage_batch CLI11::CLI11 tsl::robin_map
                      PRIVATE nlohmann_json::nlohmann_json FastFloat::fast_float Iconv::Iconv LibArchive::LibArchive
                              utf8proc::utf8proc)
crowdsage_unity_build(crowdsage_support)
set_source_files_properties(command_line.cpp labelling.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The readers are one large unit, in which GCC would stop inlining before it reached their inner loops.
target_compile_options(crowdsage_support PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
# Options are parsed once, so optimising that would only slow the build.
if(gcc_style)
  set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
