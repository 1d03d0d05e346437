/* Standing in front of the runtime's entry points. The command preloads this module only along with a runtime. */
#ifndef STINT_OPENMP_INTERPOSE_H
#define STINT_OPENMP_INTERPOSE_H

#include "os/loader/interpose.h"
#include "taps/openmp/loops.h"

/* What `schedule(runtime)` stands for now, as in "runtime: guided". */
const char *runtime_schedule(void);

static inline uint64_t magnitude(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

/* How many steps lie within `distance`. Most loops are spared the division. */
static inline uint64_t steps_within(uint64_t distance, uint64_t step) {
    return step > 1 ? distance / step : distance;
}

#endif
