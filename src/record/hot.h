/* STINT_HOT: every call is counted, and a random share is timed. */
#ifndef STINT_RECORD_HOT_H
#define STINT_RECORD_HOT_H

#include "record/nesting.h"

/* As nesting_open, and starts the clock if this call is to be timed. */
struct node *hot_open(struct thread *thread, const struct name *name, struct call call);
/* Ends a call of a node of KIND_HOT. */
void hot_close(struct thread *thread, const struct node *node);

/* Records the open call, if it was timed, and draws the next one to time. */
void hot_finish(struct thread *thread, struct zone *zone, uint64_t ticks);

/* For stint_first, in a call that has not been marked yet. */
void hot_mark_first(struct thread *thread, struct hot_zone *hot);

#endif
