# The target `reference`, which writes the HTML reference to <build>/reference and fails on an undocumented public name.
# Included, this file adds the target. The target then runs it as a script.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  find_package(Doxygen 1.9.4 QUIET)
  if(NOT DOXYGEN_FOUND)
    message(STATUS "There is no target reference, since Doxygen 1.9.4 or later was not found")
    return()
  endif()
  add_custom_target(
    reference
    COMMAND ${CMAKE_COMMAND} -DDOXYGEN=${DOXYGEN_EXECUTABLE} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
            -DVERSION=${PROJECT_VERSION} -P ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Writing ${PROJECT_BINARY_DIR}/reference/index.html"
    VERBATIM)
  return()
endif()

cmake_minimum_required(VERSION 3.21)
set(work ${BUILD}/CMakeFiles/reference.work)
file(REMOVE_RECURSE ${work} ${BUILD}/reference)

# Doxygen reads copies of the public headers, so that the headers need little markup. Lines keep their numbers.
file(GLOB_RECURSE headers RELATIVE ${SOURCE}/include ${SOURCE}/include/crowdsage/*.hpp)
list(FILTER headers EXCLUDE REGEX "/(detail|compiled)/")
set(groups "")
foreach(header IN LISTS headers)
  file(READ ${SOURCE}/include/${header} text)
  # A header is a group, since only in a group does Doxygen say what to include for a function or a constant.
  if(text MATCHES "\nnamespace crowdsage {")
    string(MAKE_C_IDENTIFIER ${header} group)
    set(summary "")
    if(text MATCHES "^#pragma once\n\n// ([^\n]*)\n\n")
      set(summary "@brief ${CMAKE_MATCH_1}")
    endif()
    string(APPEND groups "/// @defgroup ${group} ${header}\n/// ${summary}\n\n")
    set(public "namespace (crowdsage|portable)")
    string(REGEX REPLACE "\n${public} {" "\\0 /** @addtogroup ${group} */ /** @{ */" text "${text}")
    string(REGEX REPLACE "\n}  // ${public}\n" "\n/** @} */ }\n" text "${text}")
  endif()
  # A defaulted operator== needs no comment of its own, and a friend class is no part of the interface.
  string(REGEX REPLACE "\n\n( +friend bool operator==[^\n]* = default;)" "\n\n/** @brief Equal when all members are. */\\1"
                       text "${text}")
  string(REGEX REPLACE "\n +friend [^(\n]*;" "\n" text "${text}")
  # Doxygen checks nothing at the top level of a file that is not itself documented.
  file(WRITE ${work}/include/${header} "${text}/// @file\n")
endforeach()
file(WRITE ${work}/headers.dox "${groups}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/reference.dox ${work} COPYONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/Doxyfile ${work} @ONLY)

execute_process(COMMAND ${DOXYGEN} WORKING_DIRECTORY ${work} RESULT_VARIABLE status ERROR_VARIABLE problems)

# Doxygen 1.9.4 passes over enumerators, concepts, namespaces and some classes, so its XML is searched for those.
set(blank "<briefdescription>[ \n]*</briefdescription>[ \n]*<detaileddescription>[ \n]*</detaileddescription>[ \n]*")
file(GLOB pages ${work}/xml/*crowdsage*.xml)
list(FILTER pages INCLUDE REGEX "/(class|struct|union|concept|namespace)[^/]*$")
foreach(page IN LISTS pages)
  file(READ ${page} xml)
  if(xml MATCHES "<compounddef [^>]*prot=\"private\"")
    continue()
  endif()
  string(REGEX MATCH "<compoundname>([^<]*)" owner "${xml}")
  set(owner ${CMAKE_MATCH_1})
  if(xml MATCHES "${blank}<(location|inheritancegraph|collaborationgraph)")
    string(APPEND problems "${owner} is not documented.\n")
  endif()
  string(REGEX REPLACE "<initializer>[^\n]*</initializer>" "" xml "${xml}")
  string(REGEX MATCHALL "<enumvalue [^>]*prot=\"public\">[ \n]*<name>[^<]*</name>[ \n]*${blank}" values "${xml}")
  foreach(value IN LISTS values)
    string(REGEX MATCH "<name>([^<]*)" value "${value}")
    string(APPEND problems "The enumerator ${CMAKE_MATCH_1} in ${owner} is not documented.\n")
  endforeach()
endforeach()

if(problems OR NOT status EQUAL 0)
  string(REPLACE "${work}/include/" "${SOURCE}/include/" problems "${problems}")
  message(NOTICE "${problems}")
  message(FATAL_ERROR "The reference has the problems above. Each public name needs a /// comment.")
endif()
