/* Adding one sample to a zone or to a value. */
#ifndef STINT_RECORD_SAMPLES_H
#define STINT_RECORD_SAMPLES_H

#include "arena/calls.h"

/* The whole job, with every rare case: a first pass, a new page, a full bucket. */
void zone_add(struct zone *zone, uint64_t ticks);
void zone_clear(struct zone *zone);
/* Keeps, or takes back, what the open call has added to `inner` and `items`. */
void zone_keep_call(struct zone *zone);
void zone_undo_call(struct zone *zone);

/* `number` is finite, and `times` is odd, since the low bit of the count picks the valid totals. */
void value_add(struct value *value, double number, uint64_t times);
void value_clear(struct value *value);

#endif
