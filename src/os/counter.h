/* The CPU's counter, and the length of its tick by the monotonic clock. */
#ifndef STINT_OS_COUNTER_H
#define STINT_OS_COUNTER_H

#include "os/clock.h"

#include <stdbool.h>

/* Not ordered with the instructions around it, which is what makes it cheap. */
static inline uint64_t counter_read(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return clock_read_ns(CLOCK_MONOTONIC);
#endif
}

/* Lets no instruction start before all earlier ones have finished. */
static inline void counter_fence(void) {
#if defined(__x86_64__)
    __asm__ volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
}

/* Waits for all before it and holds back all after it: a few nanoseconds of work would slip past a bare read. */
static inline __attribute__((always_inline)) uint64_t counter_read_fenced(void) {
    counter_fence();
    uint64_t ticks = counter_read();
    counter_fence();
    return ticks;
}

/* Whether the counter runs at one rate, and in step on all cores. */
bool counter_is_trusted(void);

/* The counter's name, and what its ticks are, in words. */
extern const char counter_name[], counter_cycle_kind[];

/* Both clocks at one instant. */
struct clock_point {
    uint64_t ticks, ns;
    uint64_t suspended_ns; /* how long the machine has slept, which only one of the two may have counted */
};

struct clock_point clock_point_now(void);

/* Nanoseconds per tick of the counter, from `origin` until now. Spins until 50 µs have passed since `origin`. */
double counter_tick_ns(struct clock_point origin);

#endif
