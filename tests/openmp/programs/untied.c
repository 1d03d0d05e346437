/* Untied tasks, in each way that libomp may run their stretches. It prints how often it called its two functions. */
#include <omp.h>
#include <stint/stint.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int branches, leaves;

__attribute__((noinline)) static void leaf(void) {
    __atomic_fetch_add(&leaves, 1, __ATOMIC_RELAXED);
    usleep(100);
}

__attribute__((noinline)) static void branch(int depth) {
    __atomic_fetch_add(&branches, 1, __ATOMIC_RELAXED);
    if (depth == 0)
        return;
#pragma omp task untied
    branch(depth - 1);
#pragma omp task untied
    {
        STINT_ZONE("across");
        leaf();
#pragma omp task untied
        branch(depth - 1);
#pragma omp taskwait
        leaf();
    }
#pragma omp taskwait
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 1;
    omp_set_num_threads(atoi(argv[1]));
#pragma omp parallel
#pragma omp single
    {
        branch(6);
        /* More than a thread's queue holds, so some run at once. */
        for (int i = 0; i < 600; i++) {
#pragma omp task untied
            leaf();
        }
    }
    printf("%d %d\n", branches, leaves);
    return 0;
}
