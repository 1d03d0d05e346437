/* Phases and marks: the figures of the whole process over a stretch of time. */
#ifndef STINT_RECORD_PHASES_H
#define STINT_RECORD_PHASES_H

#include "arena/layout.h"

/* Gives the moment at which it starts. `cpu_ns` is what it had before it was suspended. */
uint64_t phase_start(struct thread *thread, struct phase *phase, uint64_t cpu_ns);
/* Each takes how long the call has lasted. The first gives its CPU time so far. */
uint64_t phase_suspend(struct thread *thread, struct phase *phase, uint64_t ticks);
void phase_finish(struct thread *thread, struct phase *phase, uint64_t ticks);

/* Makes the next mark count from the latest stint_reset. */
void marks_restart(void);

#endif
