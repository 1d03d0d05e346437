/* Teams whose workers libgomp replaces, and recursion whose stack is measured. */
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int sink;

static void *large(void *unused) {
#pragma omp parallel num_threads(4)
    sink = 1;
    return unused;
}

static void small(void) {
#pragma omp parallel num_threads(2)
    sink = 2;
}

static void nested(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
#pragma omp parallel num_threads(2)
        sink = 3;
    }
}

static void on_a_thread(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, large, NULL) == 0)
        pthread_join(thread, NULL);
}

enum { LEVELS = 2000 };
static uintptr_t frames[LEVELS + 1];

static void descend(char kind, int level) {
    frames[level] = (uintptr_t)__builtin_frame_address(0);
    if (level == LEVELS)
        return;
    if (kind == 't') { // NOLINT(bugprone-branch-clone): the pragmas differ
#pragma omp task
        descend(kind, level + 1);
    } else if (kind == 'd') {
#pragma omp task depend(inout : frames[level])
        descend(kind, level + 1);
    } else {
#pragma omp taskloop
        for (int i = 1; i < 2; i++)
            descend(kind, level + i);
    }
#pragma omp taskwait
}

int main(int argc, char **argv) {
    if (argc == 2) {
#pragma omp parallel num_threads(1)
        descend(argv[1][0], 0);
        printf("%d\n", (int)((frames[0] - frames[LEVELS]) / LEVELS));
    }
    for (int round = 0; argc == 3 && round < atoi(argv[2]); round++) {
        if (strcmp(argv[1], "alternate") == 0)
            large(NULL), small();
        else if (strcmp(argv[1], "nested") == 0)
            nested();
        else
            on_a_thread();
    }
    return 0;
}
