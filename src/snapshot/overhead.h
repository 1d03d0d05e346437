/* Shares out the measured cost of recording among the zones that it lay in. */
#ifndef STINT_SNAPSHOT_OVERHEAD_H
#define STINT_SNAPSHOT_OVERHEAD_H

#include "profile/profile.h"

/* The series of a zone's time. Costs are in ns. */
struct zone_entry {
    struct series *series;
    struct zone_entry *outer; /* the zone that its thread was really in; NULL if there is none. It is an older entry */
    struct zone_entry *older;
    double inside, outside; /* what its calls cost within their own durations, and around them */
    struct {
        double sum, outside, overhead;
    } children;
};

/* Sets the overheads of all the series, whose sums and `nested` are final. */
void overhead_share_out(struct zone_entry *newest);

#endif
