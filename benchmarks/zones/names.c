/* Prints the nanoseconds that a phase and a stint_read take among so many names. */
#include <stint/stint.h>

#include <stdlib.h>
#include <time.h>

enum { CALLS = 2000 };

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void phase(const char *name) {
    stint_phase_begin(name);
    STINT_COUNT("bytes", 1);
    stint_count(name, 1);
    stint_phase_end(name);
}

int main(int argc, char **argv) {
    char name[32];
    struct stint_stats stats;
    for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 1; i-- > 0;) {
        snprintf(name, sizeof name, "file %ld", i);
        phase(name);
    }
    stint_read("file 0", &stats, sizeof stats);
    double start = now_ns();
    for (int i = 0; i < CALLS; i++)
        phase("file 0");
    double middle = now_ns();
    for (int i = 0; i < CALLS; i++)
        stint_read("file 0", &stats, sizeof stats);
    printf("%.0f %.0f\n", (middle - start) / CALLS, (now_ns() - middle) / CALLS);
    return 0;
}
