/* Benchmarks on the real clock. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stint/bench.h>
#include <unistd.h>

STINT_BENCH(sleeps, b) {
    STINT_LOOP(b) {
        usleep(10000);
    }
}

STINT_BENCH(sleeps_untimed, b) {
    STINT_LOOP(b) {
        STINT_UNTIMED(b) {
            usleep(2000);
        }
        getppid();
    }
}

static void *count_cpus(void *count) {
    cpu_set_t cpus;
    *(int *)count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : -1;
    return NULL;
}

STINT_BENCH(alone, b) {
    int before, inside = 0;
    count_cpus(&before);
    STINT_LOOP(b) {
        count_cpus(&inside);
    }
    printf("alone: %d then %d\n", before, inside);
}

STINT_BENCH(makes_threads, b) {
    int inside = 0;
    STINT_LOOP(b) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, count_cpus, &inside) == 0)
            pthread_join(thread, NULL);
    }
    printf("makes_threads: %d\n", inside);
}

STINT_BENCH_MAIN()
