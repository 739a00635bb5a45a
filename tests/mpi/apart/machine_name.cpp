// Takes the place of MPI's own function, so that each process seems to be on a machine of its own.

#include <mpi.h>

#include <cstdio>

int MPI_Get_processor_name(char* name, int* resultlen) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    *resultlen = std::snprintf(name, MPI_MAX_PROCESSOR_NAME, "machine%d", rank);
    return MPI_SUCCESS;
}
