/* What each zone of a running program did in the last interval, pooled over its threads. */
#ifndef STINT_TOP_INTERVAL_H
#define STINT_TOP_INTERVAL_H

#include "query/table.h"
#include "recording/open_calls.h"

/* The program that is watched. It owns nothing. */
struct target {
    struct recording *recording;
    pid_t pid;
    const char *program;
};

/* One path. It stays, at its path's index, through intervals in which it does nothing. */
struct zone_times {
    struct row *time;   /* of the calls that ended in the interval; NULL if none did */
    struct row *rows;   /* that and its counters and values */
    uint64_t calls;     /* since the program began */
    double ns, self_ns; /* spent within the interval, by open calls too */
    double tree_ns;     /* the self times of it and of all below it, on any thread */
    double open_ns, open_self_ns;
    double oldest_open_ns; /* negative while no call is open */
    bool is_zone, outside_total, estimated;
    bool has_calls;     /* so it is no sampled function */
    bool repeats;       /* it is the list of the hottest functions or is in that, so the tree has its time too */
    bool is_unlisted;   /* it belongs to that list, but is not hot now */
    bool is_under_zone; /* it is a sampled function whose time a zone has too */
};

/* Start with `target`. */
struct interval {
    struct target *target;
    struct profile names;
    ARRAY(struct zone_times) zones; /* one for each of names.paths */
    struct profile profile;         /* of the interval */
    struct table table;
    struct open_calls open;
    double length_ns;           /* 0 until it has been read twice */
    double whole_ns;            /* the base of shares: all self time */
    bool has_times, shows_heap; /* until there are any times, allocations take their place */
    bool has_calls, has_stacks; /* some path has had them */
    double read_at_ns;
    struct snapshot_history history;
    struct view view;
};

/* Ends one interval and begins the next. */
int interval_read(struct interval *interval, struct error *error);
void interval_free(struct interval *interval);

#endif
