/* How OpenCL's work becomes zones. Each lies in a group, such as "opencl wait", whose row is the total. */
#ifndef STINT_TAPS_OPENCL_ROWS_H
#define STINT_TAPS_OPENCL_ROWS_H

#include "record/probe.h"
#include "taps/opencl/layer.h"

enum group { GROUP_NONE, GROUP_COMPILE, GROUP_WAIT, GROUP_KERNELS, GROUP_TRANSFERS, GROUP_COUNT };

/* Looks the name up at its first use, and keeps it in `*kept`. */
const struct probe_name *keep_name(const struct probe_name **kept, enum probe_kind kind, const char *text);

/* A call that keeps the calling thread busy. */
struct host_call {
    struct probe_thread *thread; /* NULL while nothing is recorded */
    const struct probe_zone *context;
    struct probe_zone *group, *zone;
    uint64_t start;
};

/* Notes the moment and the open zone, and opens nothing. */
struct host_call host_call_now(void);
/* Opens zones that began with the call. */
void host_call_open(struct host_call *call, enum group group, const struct probe_name *name);
void host_call_close(struct host_call *call);

static inline struct host_call host_call_begin(enum group group, const struct probe_name *name) {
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
    enum group group;
    const struct probe_name *name; /* from span_name */
    uint64_t bytes;
    bool has_rate;
};

static inline const struct probe_name *span_name(const char *text) {
    return probe_zone_name(&(struct probe_zone_spec){.kind = PROBE_SPAN, .text = text});
}

void track_add(struct track *track, const struct probe_zone *context, const struct work *work, uint64_t start,
               uint64_t end);
/* The same for times in a device's nanoseconds, counted from `queued` ticks. */
void track_add_profiled(struct track *track, const struct probe_zone *context, const struct work *work, uint64_t queued,
                        uint64_t delay_ns, uint64_t duration_ns);

#endif
