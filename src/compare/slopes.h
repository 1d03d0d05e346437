/* A slope leaves out the fixed cost of a call, which weighs most at the smallest size. */
#ifndef STINT_COMPARE_SLOPES_H
#define STINT_COMPARE_SLOPES_H

#include "profile/profile.h"

/*
 * Adds the smallest point of each slope as the time of a benchmark, so that it gates. The intercept would not serve: it
 * is extrapolated, so it moves where a line bends, and its noise is that of the largest size. Returns 0 or -ENOMEM.
 */
int slopes_add_smallest_calls(struct profile *profile);

#endif
