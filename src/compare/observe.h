/* From the rows of a table to one figure for each run. */
#ifndef STINT_COMPARE_OBSERVE_H
#define STINT_COMPARE_OBSERVE_H

#include "compare/evidence.h"

/*
 * Before the table is built: adds each point of a slope as the time of a benchmark. Those at both ends have the main
 * metric, and the others the role of a point. The intercept would not serve: it is extrapolated, so it moves where a
 * line bends. Returns 0 or -ENOMEM.
 */
int slopes_add_calls(struct profile *profile);

/* The view that the table needs. False when memory is short. */
bool observe_choose_view(struct view *view, struct evidence *evidence);

/* `ratios` has the paired ratios of the same runs, or is all zeros. `pair` counts only under pairing. */
int observe_table(struct evidence *evidence, enum side side, size_t pair, const struct table *table,
                  struct table *ratios, struct error *error);

#endif
