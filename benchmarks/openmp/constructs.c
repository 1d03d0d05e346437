/* Prints the nanoseconds that one OpenMP construct takes, as the median of many batches. */
#include <omp.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 101 };

static volatile uint64_t sink;

static void read_clock(int count) {
    for (int i = 0; i < count; i++) {
#if defined(__x86_64__)
        sink = __builtin_ia32_rdtsc();
#else
        uint64_t ticks;
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
        sink = ticks;
#endif
    }
}

static void critical(int count) {
    for (int i = 0; i < count; i++) {
#pragma omp critical
        sink = 1;
    }
}

static void lock(int count) {
    omp_lock_t mutex;
    omp_init_lock(&mutex);
    for (int i = 0; i < count; i++) {
        omp_set_lock(&mutex);
        omp_unset_lock(&mutex);
    }
    omp_destroy_lock(&mutex);
}

static void barrier(int count) {
    for (int i = 0; i < count; i++) {
#pragma omp barrier
    }
}

static void master(int count) {
    for (int i = 0; i < count; i++) {
#pragma omp master
        sink = 1;
    }
}

static void task(int count) {
    for (int i = 0; i < count; i++) {
#pragma omp task
        sink = 1;
    }
}

static void static_loop(int count) {
    for (int i = 0; i < count; i++) {
#pragma omp for schedule(static) nowait
        for (int j = 0; j < count; j += 500)
            sink = 1;
    }
}

/* Only a team of two or more gets chunks one by one, so the second thread stays away until they are gone. */
static void chunk(int count) {
    sem_t finished;
    sem_init(&finished, 0, 0);
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1)
            sem_wait(&finished);
#pragma omp for schedule(monotonic : dynamic) nowait
        for (int i = 0; i < count; i++)
            sink = 1;
        sem_post(&finished);
    }
    sem_destroy(&finished);
}

static void region(int count) {
    for (int i = 0; i < count; i++) {
#pragma omp parallel num_threads(1)
        sink = 1;
    }
}

/* A fixed amount of arithmetic, about 100 µs for each of two threads. */
static long work_steps = 100000;

static void spin(void) {
    uint64_t state = 1;
    for (long i = 0; i < work_steps; i++)
        __asm__ volatile("" : "+r"(state) : "r"(state *= 3));
}

static void working_region(int count) {
    for (int i = 0; i < count; i++) {
#pragma omp parallel for schedule(static) num_threads(2)
        for (int j = 0; j < 2; j++)
            spin();
    }
}

static void one_spin(int count) {
    for (int i = 0; i < count; i++)
        spin();
}

static int compare(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static void measure(void (*construct)(int), int count) {
    double ns[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        double start = omp_get_wtime();
        construct(count);
        ns[i] = (omp_get_wtime() - start) * 1e9 / count;
    }
    qsort(ns, BATCHES, sizeof *ns, compare);
    printf("%f\n", ns[BATCHES / 2]);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(int);
        int count, in_region;
    } constructs[] = {{"clock", read_clock, 10000, 0},  {"critical", critical, 4000, 1}, {"lock", lock, 4000, 1},
                      {"barrier", barrier, 4000, 1},    {"master", master, 4000, 1},     {"task", task, 4000, 1},
                      {"static", static_loop, 4000, 1}, {"chunk", chunk, 10000, 0},      {"region", region, 2000, 0},
                      {"spin", one_spin, 2, 0},         {"work", working_region, 10, 0}};
    if (argc > 2)
        work_steps = strtol(argv[2], NULL, 10);
    for (size_t i = 0; argc > 1 && i < sizeof constructs / sizeof *constructs; i++) {
        if (strcmp(argv[1], constructs[i].name) != 0)
            continue;
        if (!constructs[i].in_region) {
            measure(constructs[i].run, constructs[i].count);
            return 0;
        }
#pragma omp parallel num_threads(1)
        measure(constructs[i].run, constructs[i].count);
        return 0;
    }
    return 2;
}
