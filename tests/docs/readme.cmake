# The README shows examples/quickstart.cpp as it is, and that stays short.
file(READ ${ROOT}/README.md readme)
file(READ ${ROOT}/examples/quickstart.cpp quickstart)
string(FIND "${readme}" "```cpp\n${quickstart}```" place)
if(place EQUAL -1)
  message(FATAL_ERROR "README.md has no cpp block that is the same as examples/quickstart.cpp")
endif()

string(REGEX REPLACE "[^\n]" "" line_ends "${quickstart}")
string(LENGTH "${line_ends}" lines)
if(lines GREATER_EQUAL 40)
  message(FATAL_ERROR "examples/quickstart.cpp has ${lines} lines; it must have fewer than 40")
endif()
