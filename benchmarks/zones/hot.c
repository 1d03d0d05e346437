/*
 * Usage: hot steady|varied|periodic|tail|rare STEPS. Runs a million calls of about so many steps under STINT_HOT, and
 * prints the true sum, the estimate and its error, in seconds. The truth is the same loop without the zone.
 */
#include <stint/stint.h>

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CALLS = 1000000, SLICE = 10000 };

static unsigned steps[CALLS];
static uint64_t chain = 1;

/* Each step needs the one before, so calls do not overlap and their times add up. */
static inline void work(unsigned count) {
    for (uint64_t state = chain;; count--) {
        state = state * state + 1;
        state = state * state + 3;
        state = state * state + 5;
        if (count <= 1) {
            chain = state;
            __asm__ volatile("" ::: "memory");
            return;
        }
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Varied and periodic lengths have a cv of 0.5. */
static double length_of(const char *shape, size_t call) {
    if (strcmp(shape, "varied") == 0)
        return 0.134 + 1.732 * drand48();
    if (strcmp(shape, "periodic") == 0)
        return call % 128 < 64 ? 0.5 : 1.5;
    if (strcmp(shape, "rare") == 0)
        return drand48() < 0.00001 ? 1e6 : 1;
    return strcmp(shape, "tail") == 0 && drand48() < 0.001 ? 300 : 1;
}

/* To the hot zone, this is a pause. Unless it has a zone of its own, it would look just like the rare long calls. */
static double time_without_zone(size_t first, int has_own_zone) {
    if (has_own_zone)
        STINT_BEGIN("truth");
    double start = now();
    for (size_t call = first; call < first + SLICE; call++)
        work(steps[call]);
    double seconds = now() - start;
    if (has_own_zone)
        STINT_END();
    return seconds;
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    srand48((long)(now() * 1e6));
    for (size_t call = 0; call < CALLS; call++)
        steps[call] = (unsigned)(strtod(argv[2], NULL) * length_of(argv[1], call) + 0.5);
    double truth = 0;
    for (size_t first = 0; first < CALLS; first += SLICE) {
        truth += time_without_zone(first, strcmp(argv[1], "rare") == 0);
        for (size_t call = first; call < first + SLICE; call++) {
            STINT_HOT("work");
            work(steps[call]);
        }
    }
    struct stint_stats stats;
    if (stint_read("work", &stats, sizeof stats) < 0 || stats.count != CALLS)
        return 1;
    printf("%g %g %g\n", truth, stats.sum, stats.error);
    return 0;
}
