/* What recording costs, measured in the program by the very code that records, so that a reader can take it out. */
#ifndef STINT_RECORD_CALIBRATION_H
#define STINT_RECORD_CALIBRATION_H

#include "arena/layout.h"

/* One way of recording a call. */
struct calibration {
    void (*repeat)(const void *name, unsigned calls); /* records so many empty calls of that struct name */
    arena_offset cost;                                /* its struct call_cost, for `zone.cost` */
    uint64_t due;
};

static inline struct stint_site site_of_name(const struct name *name) {
    return (struct stint_site){.id = name->id, .interned = name};
}

/* For a slow path. Measures the cost if it is unknown, and again from time to time, which takes some microseconds. */
void calibrate(struct thread *thread, const struct name *name, struct calibration *calibration);
/* The same for a node that has just ended a call, whose cost it becomes. */
void calibrate_zone(struct thread *thread, struct node *node, struct calibration *calibration);

/* Around rare work, such as making a node, whose time counts as overhead of the open zone. */
uint64_t overhead_begin(const struct thread *thread);
void overhead_end(struct thread *thread, uint64_t start);
/* The same for work that was timed anyway, and lay in the open call of `node`. */
void overhead_add(struct thread *thread, struct node *node, uint64_t ticks);

#endif
