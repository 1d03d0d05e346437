/*
 * A trace in bounded memory, for the report. Calls are kept one by one until there are too many. From then on,
 * neighbours that are shorter than a grain become one span, and the grain doubles whenever room runs out again.
 */
#ifndef STINT_QUERY_TIMELINE_TIMELINE_H
#define STINT_QUERY_TIMELINE_TIMELINE_H

#include "profile/profile.h"

enum { TIMELINE_SPAN_LIMIT = 100000, TIMELINE_LANE_LIMIT = 8192 };

/* The end of a call that was still open when the program ended. */
#define TIMELINE_NEVER UINT64_MAX

/* Calls of different kinds do not nest, so a thread has a track for each. */
enum track_kind { TRACK_ZONES, TRACK_SPANS, TRACK_MARKS, TRACK_SAMPLES };

struct track_id {
    uint32_t pid, thread;
    enum track_kind kind;
};

struct timeline_span {
    uint64_t start_ns, end_ns;
    uint64_t count, busy_ns, longest_ns; /* of its calls */
    const struct path *path;             /* of the longest */
    bool is_mixed;                       /* some have another path */
};

/* The calls of one track at one depth. */
struct timeline_lane {
    struct track_id track;
    uint32_t depth;
    ARRAY(struct timeline_span) spans;
};

struct timeline_thread {
    uint32_t pid, thread;
    const char *program, *name;
};

struct timeline {
    struct profile names; /* has the spans' paths */
    ARRAY(struct timeline_lane *) lanes;
    ARRAY(struct timeline_thread) threads; /* of those that have a name */
    struct hash_set lane_index;
    size_t span_count;
    uint64_t grain_ns; /* every call that lasts so long has a span of its own */
    uint64_t left_out; /* calls that found no lane */
    uint64_t dropped;  /* events that the trace itself lacks */
    uint64_t over_ns;  /* the trace has only longer calls */
    bool has_numbers;  /* the trace has counters or values too */
    bool is_whole;     /* all of the trace has been added */
    int failure;
};

/* Gives the profile an empty timeline, which asks the trace's writer to fill it. Returns 0 or -ENOMEM. */
int timeline_attach(struct profile *profile);
/* NULL if it has none. */
struct timeline *timeline_of(const struct profile *profile);

/* Both remember a failure. `path` is one of `timeline->names`. */
void timeline_add(struct timeline *timeline, struct track_id track, const struct path *path, uint64_t start_ns,
                  uint64_t end_ns);
void timeline_name_thread(struct timeline *timeline, struct timeline_thread thread);

#endif
