/* Counters, values and items, which belong to the open zone. */
#ifndef STINT_RECORD_COUNTERS_H
#define STINT_RECORD_COUNTERS_H

#include "arena/layout.h"

/* `name` is of KIND_COUNTER, and may be NULL. */
void node_count(struct thread *thread, struct node *owner, const struct name *name, int64_t amount);
/* `name` is of KIND_VALUE, and may be NULL. */
void node_add_value(struct thread *thread, struct node *owner, const struct name *name, double number);

#endif
