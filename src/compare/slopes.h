/* A slope leaves out the fixed cost of a call, and its robust fit also a step at a few sizes. */
#ifndef STINT_COMPARE_SLOPES_H
#define STINT_COMPARE_SLOPES_H

#include "profile/profile.h"

/*
 * Adds each point of a slope as the time of a benchmark. Those at both ends have the main metric, and the others the
 * role of a point. The intercept would not serve: it is extrapolated, so it moves where a line bends. Returns 0 or
 * -ENOMEM.
 */
int slopes_add_calls(struct profile *profile);

#endif
