/* Phases and marks: the figures of the whole process over a stretch of time. */
#ifndef STINT_RECORD_PHASES_H
#define STINT_RECORD_PHASES_H

#include "arena/layout.h"

struct phase_usage {
    uint64_t cpu_ns;
    int64_t resident; /* bytes that were added */
};

/* Gives the moment at which it starts. `usage` is what it had before it was suspended. */
uint64_t phase_start(struct thread *thread, struct phase *phase, struct phase_usage usage);
/* Each takes how long the call has lasted. The first gives its usage so far. */
struct phase_usage phase_suspend(struct thread *thread, struct phase *phase, uint64_t ticks);
void phase_finish(struct thread *thread, struct phase *phase, uint64_t ticks);

/* Makes the next mark count from the latest stint_reset. */
void marks_restart(void);

#endif
