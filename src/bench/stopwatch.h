/* Times one thread's samples, without their untimed parts and without the cost of reading the clocks. */
#ifndef STINT_BENCH_STOPWATCH_H
#define STINT_BENCH_STOPWATCH_H

#include "bench/protocol.h"

#include <time.h>

/* One clock's values in the current sample. */
struct stopwatch_clock {
    uint64_t started, resumed, stopped;
    uint64_t timed; /* the sum of the spans from resumed to stopped */
};

struct stopwatch {
    clockid_t cpu_clock;
    bool pauses_read_cpu;
    uint64_t iterations, pauses;
    double off_cpu_ns; /* in the whole of the last sample */
    struct stopwatch_clock wall, cpu;
    struct stopwatch_clock allocations; /* of the threads that `cpu_clock` is of */
};

/* Finds what the clocks cost. Call it once, before any stopwatch starts. */
void stopwatch_calibrate(void);

/* Whether the program runs under --heap, as of stopwatch_calibrate. */
bool stopwatch_counts_allocations(void);

void stopwatch_start(struct stopwatch *watch, uint64_t iterations);
void stopwatch_pause(struct stopwatch *watch);
void stopwatch_resume(struct stopwatch *watch);
struct bench_sample stopwatch_stop(struct stopwatch *watch);

#endif
