/* As mpi4py does, it asks whether MPI has started, and then calls a newer function only if the library has that. */
#include <mpi.h>
#include <stddef.h>

int MPI_Bcast_c(void *, MPI_Count, MPI_Datatype, int, MPI_Comm) __attribute__((weak));

int broadcast(void) {
    int is_initialized = 0;
    MPI_Initialized(&is_initialized);
    return MPI_Bcast_c ? MPI_Bcast_c(&is_initialized, 1, MPI_INT, 0, MPI_COMM_WORLD)
                       : MPI_Bcast(&is_initialized, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

int start(void) {
    return MPI_Init(NULL, NULL);
}

int finish(void) {
    return MPI_Finalize();
}
