/* Each rank solves for a planted time on a clock of its own: rank 2 for 70 ms, and the others for 10 ms. */
#include <mpi.h>
#include <stint/stint.h>

static uint64_t now_ns = 1;

static uint64_t read_clock(void) {
    return now_ns;
}

int main(void) {
    stint_set_clock(read_clock);
    int rank = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    {
        STINT_ZONE("solve");
        STINT_VALUE("own_rank", rank);
        now_ns += rank == 2 ? 70000000 : 10000000;
    }
    return MPI_Finalize();
}
