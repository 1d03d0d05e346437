cat >app.c <<'EOF'
#include <mpi.h>
#include <unistd.h>
int main(void) {
    int rank, provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel for num_threads(2) schedule(dynamic)
    for (int i = 0; i < 3; i++) usleep(20000 * (rank + 1));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
EOF
mpicc -g -fopenmp app.c -o app
