/* A trace's events, in any order, to the samples of a call tree. */
#ifndef STINT_SCAN_FORMATS_TRACE_TREE_H
#define STINT_SCAN_FORMATS_TRACE_TREE_H

#include "scan/formats/trace_order.h"
#include "scan/reader.h"

/* A thread's track is its index. A track of asynchronous events is a hash of their identity, with this bit set. */
#define ASYNCHRONOUS_TRACK (UINT64_C(1) << 63)

struct trace_name {
    struct span text; /* ended by NUL */
    uint32_t index;
    uint32_t threads;    /* that bear it */
    bool has_end;        /* an E event has it */
    bool roots_a_thread; /* it is an outermost name on some thread */
};

struct trace_thread {
    struct span pid, tid;
    uint32_t index;
    struct trace_name *name; /* may be NULL */
    const char *rank;        /* NULL unless stint wrote the trace of a rank */
    bool has_samples;        /* it is the track on which stint draws a thread's samples */
};

struct trace {
    struct scan_file *file;
    ARRAY(struct trace_name *) names;
    ARRAY(struct trace_thread *) threads;
    struct trace_order edges, order;
    uint32_t event_count; /* it may wrap */
    int open_count;       /* begins less ends, so far */
};

int trace_add_interval(struct trace *trace, struct interval interval);
int trace_emit_tree(struct trace *trace);

#endif
