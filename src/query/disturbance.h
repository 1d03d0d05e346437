/* Whether other work on the machine took the CPU from the runs. */
#ifndef STINT_QUERY_DISTURBANCE_H
#define STINT_QUERY_DISTURBANCE_H

#include "profile/profile.h"

/* Sums over runs. All zeros is none. */
struct disturbance {
    double elapsed_ns, busy_ns, wait_ns;
    size_t runs;
};

/* Leaves out a run that does not say how long it waited, and the waits of one that filled the machine by itself. */
void disturbance_add(struct disturbance *disturbance, const struct run *run);
/* Whether the waits are much of the time, and together at least so long. */
bool disturbance_is_high(const struct disturbance *disturbance, double least_wait_ns);
/* Warns where the waits are much of the time. `whose` is such as "the new runs". Returns 0 or -ENOMEM. */
int disturbance_note(const struct disturbance *disturbance, const char *whose, struct profile *notes);

#endif
