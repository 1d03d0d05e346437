/* Joins a trace's begins and ends into intervals. */
#ifndef STINT_SCAN_FORMATS_TRACE_PAIRS_H
#define STINT_SCAN_FORMATS_TRACE_PAIRS_H

#include "scan/formats/trace_tree.h"

#define NEVER_BEGAN INT64_MIN
#define ANY_NAME UINT32_MAX

struct half {
    struct interval interval;
    uint32_t next; /* indexes count from 1 */
};

/* The halves that await their partners, chained from buckets by track, the latest first. All zeros is empty. */
struct trace_pairs {
    ARRAY(struct half) halves;
    uint32_t *buckets, first_free;
};

/* A begin ends at NEVER_ENDED. An end starts at NEVER_BEGAN, and closes the latest begin of its track and name. */
int trace_add_half(struct trace *trace, struct trace_pairs *pairs, struct interval half);

/* Begins that are left become unfinished calls, and ends that are left are reported. */
int trace_add_unpaired(struct trace *trace, const struct trace_pairs *pairs);

void trace_pairs_free(struct trace_pairs *pairs);

#endif
