/* The first record of an arena. */
#ifndef STINT_ARENA_HEADER_H
#define STINT_ARENA_HEADER_H

#include "arena/layout.h"

/* Changes with anything in this file, in layout.h, in stacks.h, in heap.h or in `struct recorder`. */
#ifndef ARENA_LAYOUT /* tests build copies of another */
#define ARENA_LAYOUT 8
#endif

struct arena_header {
    char magic[8];
    uint32_t layout;
    uint32_t closed;  /* its reader has gone, so processes that still run report for themselves */
    uint32_t tracing; /* threads keep a ring of events */
    uint32_t full;
    arena_offset newest_process;
    uint32_t has_intervals; /* so zones also keep the slowest calls of each */
    uint64_t trace_over_ns; /* the timeline has only longer calls; 0 for all */
    uint64_t token;         /* tells it from whatever else a reused process id may have open */
    uint64_t used;
    uint64_t dropped; /* calls that found the arena full */
    struct clock_point origin;
};

#endif
