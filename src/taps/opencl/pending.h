/*
 * Commands whose events have yet to be read. They are polled when the program has waited anyway, which unlike a
 * callback adds no work to the driver's threads, and cannot come too late for the program's exit.
 */
#ifndef STINT_TAPS_OPENCL_PENDING_H
#define STINT_TAPS_OPENCL_PENDING_H

#include "taps/opencl/rows.h"

struct command {
    cl_event event; /* a reference of the tap's own */
    struct work work;
    const struct probe_zone *context;
    uint64_t queued;
};

/* One for each handle that a queue has had. They are never freed, since an event may outlive its queue. */
struct queue;

/* What the program asked for, where the tap has added profiling to it. */
struct requested_properties {
    bool are_changed;
    size_t count; /* of `properties`, with the 0 at their end; 0 if it gave no list */
    cl_queue_properties properties[32];
};

/* For a new queue, whose handle may be that of a freed one. */
void queue_register(cl_command_queue handle, const struct requested_properties *requested);
/* NULL if the queue is as the program asked. */
const struct requested_properties *queue_requested_properties(cl_command_queue handle);

/* Takes over the event. */
void pending_add(cl_command_queue handle, const struct command *command);
/* Records and releases what has finished. It never waits. */
void pending_collect(void);

#endif
