#include "snapshot/overhead.h"

#include <math.h>

#define ROUNDING_NS 1e-3
#define ROUNDING_SHARE 1e-14

void overhead_share_out(struct zone_entry *newest) {
    for (struct zone_entry *zone = newest; zone; zone = zone->older) {
        struct measures *measures = &zone->series->measures;
        double sum = measures->distribution.moments.sum.high;
        /* Estimates that were fitted to fill a zone miss it by their rounding, which is nobody's time. */
        if (measures->nested.high > 0 && sum - measures->nested.high < ROUNDING_NS + sum * ROUNDING_SHARE)
            measures->nested = measures->distribution.moments.sum;
        double nested = measures->nested.high;
        /* Children also run in calls that were skipped, or have not ended. */
        double share = zone->children->sum > nested ? nested / zone->children->sum : 1;
        double room = wide_subtract(measures->distribution.moments.sum, measures->nested).high;
        double cost = zone->inside + zone->children->outside * share;
        measures->self_overhead = fmax(fmin(cost, room), 0);
        measures->overhead = measures->self_overhead + fmax(zone->children->overhead, 0) * share;
        *zone->children = (struct child_costs){zone->children->sum * (1 - share), zone->children->outside * (1 - share),
                                               zone->children->overhead * (1 - share)};
        if (!zone->siblings)
            continue;
        /* What does not fit lay around the call, if it is the call's own cost or if the sum is only an estimate. */
        double due = measures->distribution.flags & ESTIMATED_SUM ? cost : zone->inside;
        zone->siblings->outside += zone->outside + fmax(due - measures->self_overhead, 0);
        zone->siblings->sum += sum;
        zone->siblings->overhead += measures->overhead;
    }
}
