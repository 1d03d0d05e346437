/*
 * STINT_SKIP: what is counted during a skipped call stays out of that zone's row, whichever zone below it or whichever
 * worker did the counting. Counters go on as ever, and windows take the skipped part off again.
 */
#ifndef STINT_RECORD_SKIPPING_H
#define STINT_RECORD_SKIPPING_H

#include "arena/layout.h"

/* Leaves out the call that has just ended. */
void skip_call(struct thread *thread, struct zone *zone);
/* For a thread that goes on with another's record, whose counts stay. */
void skip_anew(struct thread *thread);

/* Around each adoption. It is skipped for those of the zones above it whose calls are being skipped as it begins. */
void skip_begin_adoption(struct thread *thread, struct node *adopted);
void skip_end_adoption(struct thread *thread, struct node *adopted);

#endif
