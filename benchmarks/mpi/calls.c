/*
 * Prints the nanoseconds of two clock reads and then of MPI's cheapest calls, each in its median batch: a test, which
 * has no bytes, a reduction, which has, and such reductions from 100 sites.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 5000, ROUNDS = 31, SITES = 100 };

static double in, out;

void read_clocks_times(int times);

static void read_clocks(void) {
    read_clocks_times(BATCH);
}

static void test(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    for (int i = 0, is_done = 0; i < BATCH; i++)
        MPI_Test(&request, &is_done, &status);
}

#define REDUCE MPI_Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
#define TEN(calls) calls calls calls calls calls calls calls calls calls calls

static void reduce(void) {
    for (int i = 0; i < BATCH; i++)
        REDUCE
}

static void reduce_all_over(void) {
    for (int i = 0; i < BATCH / SITES; i++) {
        TEN(TEN(REDUCE))
    }
}

static int compare(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

int main(void) {
    void (*const batches[])(void) = {read_clocks, test, reduce, reduce_all_over};
    enum { KINDS = sizeof batches / sizeof *batches };
    double times[KINDS][ROUNDS];
    MPI_Init(NULL, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        for (int kind = 0; kind < KINDS; kind++) {
            double start = MPI_Wtime();
            batches[kind]();
            times[kind][round] = (MPI_Wtime() - start) * 1e9 / BATCH;
        }
    }
    for (int kind = 0; kind < KINDS; kind++) {
        qsort(times[kind], ROUNDS, sizeof **times, compare);
        printf("%f\n", times[kind][ROUNDS / 2]);
    }
    MPI_Finalize();
    return 0;
}
