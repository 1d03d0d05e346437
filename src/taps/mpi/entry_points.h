/* Each function of functions.h in each binding: its name, and what this module exports under that name. */
#ifndef STINT_MPI_ENTRY_POINTS_H
#define STINT_MPI_ENTRY_POINTS_H

#include "record/probe.h"
#include "taps/mpi/call.h"

extern const struct entry_point entry_points[] __attribute__((visibility("hidden")));

#define ALL_ARGUMENTS                                                                                           \
    void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j, void *k, void *l, \
        void *m, void *n

/* Every export sets this to its place in entry_points, and jumps to take_call with the stack as it was. */
extern STINT_THREAD_LOCAL_ unsigned entry_point_index __attribute__((visibility("hidden")));
uintptr_t take_call(ALL_ARGUMENTS);

/* The function that a call from `caller` would have reached. If there is none it ends the program, as the loader would.
 */
void *entry_point_callee(const struct entry_point *entry, uintptr_t caller);
/* The zone for the calls that return to that address. */
const struct probe_name *entry_point_zone(const struct entry_point *entry, uintptr_t return_address);

#endif
