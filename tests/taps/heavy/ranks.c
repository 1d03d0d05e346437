/* Each rank solves for a planted time on a clock of its own: rank 2 for 70 ms, and the others for 10 ms. With an
 * argument, the job spawns two ranks, which solve for 5 ms. */
#include <mpi.h>
#include <stint/stint.h>

static uint64_t now_ns = 1;

static uint64_t read_clock(void) {
    return now_ns;
}

int main(int argc, char **argv) {
    stint_set_clock(read_clock);
    int rank = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm parent, children;
    MPI_Comm_get_parent(&parent);
    if (argc > 1)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    {
        STINT_ZONE("solve");
        STINT_VALUE("own_rank", rank);
        now_ns += parent != MPI_COMM_NULL ? 5000000 : rank == 2 ? 70000000 : 10000000;
    }
    return MPI_Finalize();
}
