# run.sh builds the consumer as a project of its own. This gives its sources the project's warnings and lint.
add_library(consumer_sources OBJECT consumer/main.cpp consumer/entry_points.cpp consumer/labels/labels.cpp)
target_link_libraries(consumer_sources PRIVATE crowdsage_internal)
crowdsage_unity_build(consumer_sources)
crowdsage_gcc_flags(consumer_sources PRIVATE -O0)

add_library(narrow_source OBJECT narrow.cpp)
target_link_libraries(narrow_source PRIVATE crowdsage_internal)
crowdsage_gcc_flags(narrow_source PRIVATE -O0)
