/* Each zone's slowest calls, and their tags. */
#ifndef STINT_RECORD_SLOWEST_KEEP_H
#define STINT_RECORD_SLOWEST_KEEP_H

#include "arena/calls.h"

/* That of the node's open call. */
struct tag node_tag(const struct node *node);

/* For the open call, or a span, that has outlasted `slow_floor`. Call it before the call is counted. */
void zone_keep_if_slow(const struct thread *thread, struct zone *zone, uint64_t ticks);

#endif
