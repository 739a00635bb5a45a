set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "aggregate_mpi is left out, since it needs MPI")
  return()
endif()

# The adapter, which is one header.
add_library(crowdsage_mpi INTERFACE)
target_include_directories(crowdsage_mpi INTERFACE ..)
target_link_libraries(crowdsage_mpi INTERFACE MPI::MPI_CXX)

add_executable(aggregate_mpi main.cpp)
target_link_libraries(aggregate_mpi PRIVATE crowdsage_aggregate crowdsage_mpi)
add_dependencies(programs aggregate_mpi)
install_program(aggregate_mpi crowdsage-aggregate-mpi)
