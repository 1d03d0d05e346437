/* When to stop taking pairs. Every look at the data is a chance of a false alarm, so the looks share one risk. */
#ifndef STINT_COMPARE_STOPPING_H
#define STINT_COMPARE_STOPPING_H

#include "compare/judge.h"

/* All zeros but for the limits is the start. */
struct stopping {
    uint64_t min_pairs, max_pairs;
    double max_time_ns;     /* which does not cut `min_pairs` short */
    bool every_row_matters; /* also wait for zones that are too small to move the whole */
    double most_risk;       /* 0, or a limit on `risks.change`, for one of many comparisons that share a risk */
    uint64_t next_look;
    unsigned looks, looks_since_slower, looks_after_slower;
    struct risks risks; /* of the last look */
};

/*
 * Call after each pair. Returns 1 when the comparison has its last verdicts, 0 to go on, or -ENOMEM. An infinite
 * `elapsed_ns` ends it however few the pairs.
 */
int stopping_check(struct stopping *stopping, struct evidence *evidence, uint64_t pairs, double elapsed_ns);

#endif
