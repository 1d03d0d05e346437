/*
 * A look at a thread stands for the time since the previous look. A shorter wait is either missed, or is seen and then
 * cut down to what the thread's clocks allow. What was cut stands for the threads that were missed, and goes to them.
 */
#ifndef STINT_STACKS_SHORT_THREADS_H
#define STINT_STACKS_SHORT_THREADS_H

#include "stacks/path_sums.h"

/* Of one process. All zeros is empty. Failures go to the walk's status. */
struct short_threads {
    ARRAY(struct cut_wait) cuts;
    ARRAY(struct missed_thread) missed;
};

/*
 * Takes a thread's waits after their fit, and their naming. Returns whether it has missed them all, in which case the
 * fit's unsampled time is left to short_threads_settle. `target` is that of the thread's series.
 */
bool short_threads_add(struct short_threads *threads, const struct tree_copy *copy, const struct series_target *target);
/* Adds the waits of the threads that were missed, as far as the others account for them, and starts afresh. */
void short_threads_settle(struct short_threads *threads, struct walk *walk, struct path_sums *sums);
void short_threads_free(struct short_threads *threads);

#endif
