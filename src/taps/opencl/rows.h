/* How OpenCL's work becomes zones. Each lies in a group, such as "opencl wait", whose row is the total. */
#ifndef STINT_TAPS_OPENCL_ROWS_H
#define STINT_TAPS_OPENCL_ROWS_H

#include "arena/layout.h"
#include "opencl/layer.h"

/* A call that keeps the calling thread busy. */
struct host_call {
    struct thread *thread; /* NULL while nothing is recorded */
    const struct node *context;
    struct node *group, *node;
    uint64_t start;
};

/* Notes the moment and the open zone, and opens nothing. */
struct host_call host_call_now(void);
/* Opens zones that began with the call. `group` may be NULL. */
void host_call_open(struct host_call *call, const char *group, const char *name);
void host_call_close(struct host_call *call);

static inline struct host_call host_call_begin(const char *group, const char *name) {
    struct host_call call = host_call_now();
    host_call_open(&call, group, name);
    return call;
}

/* What runs beside the host's threads: a device, or the compiler. It has the label `thread` of its own. */
struct track;

/* NULL for the compiler's. Gives NULL if there is no room. */
struct track *track_of(cl_device_id device);

/* Work on a track, shown under the zone that asked for it. */
struct work {
    const char *group;
    const struct name *name; /* of KIND_SPAN */
    uint64_t bytes;
    bool has_rate;
};

void track_add(struct track *track, const struct node *context, const struct work *work, uint64_t start, uint64_t end);
/* The same for times in a device's nanoseconds, counted from `queued` ticks. */
void track_add_profiled(struct track *track, const struct node *context, const struct work *work, uint64_t queued,
                        uint64_t delay_ns, uint64_t duration_ns);

#endif
