# Installs the library and the manual, and describes the Debian package. examples/CMakeLists.txt installs the programs.
# Whatever must be built is optional, so the headers can be installed without building anything.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(DIRECTORY include/crowdsage TYPE INCLUDE)
install(FILES $<TARGET_FILE:crowdsage_compiled> TYPE LIB OPTIONAL)
install(FILES LICENSE TYPE DOC)

set(config_folder ${CMAKE_INSTALL_DATADIR}/cmake/crowdsage)
crowdsage_describe_abi(abi)
configure_package_config_file(.cmake/crowdsageConfig.cmake.in crowdsageConfig.cmake INSTALL_DESTINATION ${config_folder}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# A program that follows an earlier release's manual works with every later one.
write_basic_package_version_file(crowdsageConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(TARGETS crowdsage EXPORT crowdsageTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT crowdsageTargets NAMESPACE crowdsage:: DESTINATION ${config_folder})
install(FILES .cmake/crowdsageCompiled.cmake .cmake/crowdsageDependencies.cmake ${PROJECT_BINARY_DIR}/crowdsageConfig.cmake
              ${PROJECT_BINARY_DIR}/crowdsageConfigVersion.cmake DESTINATION ${config_folder})

# The paths in these are relative to the file, so the installed files can be moved.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR})
if(CROWDSAGE_NO_LARGE_PAGES)
  set(definitions " -DCROWDSAGE_NO_LARGE_PAGES")
endif()
configure_file(.cmake/crowdsage.pc.in crowdsage.pc @ONLY)
configure_file(.cmake/crowdsage-compiled.pc.in crowdsage-compiled.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/crowdsage.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(CODE "if(EXISTS [[$<TARGET_FILE:crowdsage_compiled>]])")
install(FILES ${PROJECT_BINARY_DIR}/crowdsage-compiled.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(CODE "endif()")

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The manual's links and samples hold, since the folders keep their names.
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES include/crowdsage/campaign/options.hpp DESTINATION ${CMAKE_INSTALL_DOCDIR}/include/crowdsage/campaign)
install(DIRECTORY examples/sample DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples FILES_MATCHING PATTERN *.csv)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The crowdsage project")
set(CPACK_PACKAGE_DESCRIPTION "Programs that label files of votes, a game for volunteers, and the C++ library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4), libboost-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, cmake, openmpi-bin, pipx, python3-venv")
include(CPack)
