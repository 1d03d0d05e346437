/* Shares out the measured cost of recording among the zones that it lay in. */
#ifndef STINT_SNAPSHOT_OVERHEAD_H
#define STINT_SNAPSHOT_OVERHEAD_H

#include "profile/profile.h"

/* Of a zone's children, as far as its own finished calls have not yet taken them. */
struct child_costs {
    double sum, outside, overhead;
};

/* The series of a zone's time. Costs are in ns. */
struct zone_entry {
    struct series *series;
    struct zone_entry *older;
    double inside, outside; /* what its calls cost within their own durations, and around them */
    struct child_costs *children,
        own_children;             /* the first is the second, or one that lasts from interval to interval */
    struct child_costs *siblings; /* the `children` of the zone that its thread was really in, or NULL */
};

/* Sets the overheads of all the series, whose sums and `nested` are final. */
void overhead_share_out(struct zone_entry *newest);

#endif
