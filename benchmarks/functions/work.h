/* Work of known cost, the same for stint and for Google Benchmark. */
#ifndef STINT_BENCHMARKS_WORK_H
#define STINT_BENCHMARKS_WORK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* 1000, or more where EXTRA asks for so many thousandths more. */
size_t work_steps(void);

/* Each step waits for the last, so the cost is in proportion to the steps. */
static inline uint64_t work_step(uint64_t state) {
    state *= state | 1;
    __asm__ volatile("" : "+r"(state));
    return state;
}

uint64_t work_compute(uint64_t state, size_t steps);

struct work_link {
    const struct work_link *next;
    char padding[56];
};

/* 64 MB of links in one random cycle; free it with free. */
struct work_link *work_make_cycle(void);
const struct work_link *work_chase(const struct work_link *link, size_t steps);

#ifdef __cplusplus
}
#endif

#endif
