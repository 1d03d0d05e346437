/*
 * Usage: planted random|kernel|1ms|4ms
 * Spends about a quarter of its time in `planted`, and prints that share as its thread's CPU clock has it.
 */
#include "common.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MILLISECOND = 1000000, DURATION = 160 * MILLISECOND };

static int zeros = -1;

/* Gives the CPU time that it took. */
static OWN_FRAME int64_t planted(int64_t end) {
    static char buffer[1 << 20];
    int64_t start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    while (zeros >= 0 && now() < end)
        if (read(zeros, buffer, sizeof buffer) < 0)
            exit(1);
    spin_until(end);
    return nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

int main(int argc, char **argv) {
    if (argc != 2 || (strcmp(argv[1], "kernel") == 0 && (zeros = open("/dev/zero", O_RDONLY)) < 0))
        return 1;
    int64_t period = strtol(argv[1], NULL, 10) * MILLISECOND, inside = 0;
    srand48(now());
    /* A cycle follows the wall clock, as the kernel's tick does, so it stays in step with that. */
    for (int64_t start = now(); nanoseconds(CLOCK_THREAD_CPUTIME_ID) < DURATION;) {
        int64_t cycle = period ? period : lrand48() % (2 * MILLISECOND);
        inside += planted(start + cycle / 4);
        spin_until(start + cycle);
        start = period ? now() - (now() - start) % period : now();
    }
    printf("%f\n", (double)inside / (double)nanoseconds(CLOCK_THREAD_CPUTIME_ID));
    return 0;
}
