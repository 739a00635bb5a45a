# Finds what the library needs, for its own build and for find_package(crowdsage).
# It leaves in crowdsage_MISSING a sentence for each thing that it cannot find.
set(crowdsage_MISSING "")

# Eigen 5 does not answer a request for 3.4, so the version is checked afterwards.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 QUIET NO_MODULE)
  if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
    string(APPEND crowdsage_MISSING "crowdsage needs Eigen 3.4 or later (Debian: libeigen3-dev). ")
  endif()
endif()

if(NOT TARGET Boost::headers)
  find_package(Boost QUIET CONFIG)
endif()
if(NOT TARGET Boost::headers)
  # Some packages of Boost's headers have no config file.
  find_path(CROWDSAGE_BOOST_INCLUDE_DIR boost/math/special_functions/digamma.hpp)
  if(CROWDSAGE_BOOST_INCLUDE_DIR)
    add_library(Boost::headers INTERFACE IMPORTED)
    target_include_directories(Boost::headers INTERFACE "${CROWDSAGE_BOOST_INCLUDE_DIR}")
  else()
    string(APPEND crowdsage_MISSING "crowdsage needs the headers of Boost.Math (Debian: libboost-dev). ")
  endif()
endif()

find_package(Threads QUIET)
if(NOT TARGET Threads::Threads)
  string(APPEND crowdsage_MISSING "crowdsage needs threads. ")
endif()
