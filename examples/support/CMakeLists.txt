find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(FastFloat REQUIRED)

# File formats and the command line, shared by the programs.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(crowdsage_support STATIC ${sources})
target_include_directories(crowdsage_support PUBLIC ..)
target_link_libraries(crowdsage_support PUBLIC crowdsage_internal
                      PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json FastFloat::fast_float)
target_compile_definitions(crowdsage_support PRIVATE CROWDSAGE_VERSION="${PROJECT_VERSION}")
crowdsage_unity_build(crowdsage_support)
set_source_files_properties(command_line.cpp labelling.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Options are parsed once, so optimising that would only slow the build.
if(gcc_style)
  set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
