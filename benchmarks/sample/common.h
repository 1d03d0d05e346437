/* Clocks and busy work for the programs that are sampled. */
#ifndef STINT_BENCHMARKS_SAMPLE_COMMON_H
#define STINT_BENCHMARKS_SAMPLE_COMMON_H

#include <stdint.h>
#include <time.h>

#define OWN_FRAME __attribute__((noinline))

static inline int64_t nanoseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline int64_t now(void) {
    return nanoseconds(CLOCK_MONOTONIC);
}

/* Each step waits for the one before it, so the time hardly depends on where the code lies. */
static inline __attribute__((always_inline)) void spin(int64_t steps) {
    for (uint64_t value = 1; steps > 0; steps--) {
        value = value * value + 1;
        __asm__ volatile("" : "+r"(value));
    }
}

static inline void spin_until(int64_t end) {
    while (now() < end)
        spin(500);
}

#endif
