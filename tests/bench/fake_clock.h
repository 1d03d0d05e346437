/* A clock that moves only when a benchmark spends time, so every figure is known. */
#ifndef STINT_TESTS_FAKE_CLOCK_H
#define STINT_TESTS_FAKE_CLOCK_H

#include <stdlib.h>
#include <stint/bench.h>

/* Each thread has its own, as if it had a core of its own. */
static _Thread_local uint64_t fake_ns;

/* A read costs time too, which the harness must take out. */
static uint64_t fake_now(void) {
    return fake_ns += 25;
}

static inline void spend(uint64_t ns) {
    fake_ns += ns;
}

static inline uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

__attribute__((constructor)) static void use_fake_clock(void) {
    stint_bench_set_clock(fake_now);
}

#endif
