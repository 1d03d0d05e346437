/* Phases and marks: the figures of the whole process over a stretch of time. */
#ifndef STINT_RECORD_PHASES_H
#define STINT_RECORD_PHASES_H

#include "arena/layout.h"

/* Notes where all threads' counters stand. */
void phase_open_windows(struct thread *thread, struct zone *phase);
void phase_finish(struct thread *thread, struct zone *phase, uint64_t ticks);

/* Makes the next mark count from the latest stint_reset. */
void marks_restart(void);

#endif
