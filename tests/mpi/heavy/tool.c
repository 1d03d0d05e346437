/* Another profiler, which also makes a call of its own. */
#include <mpi.h>
#include <stdio.h>

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm communicator) {
    puts("the tool saw it");
    MPI_Barrier(communicator);
    return PMPI_Bcast(buffer, count, type, root, communicator);
}
