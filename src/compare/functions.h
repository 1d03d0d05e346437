/* Sampled stacks are compared function by function, by the time in each function's own code. */
#ifndef STINT_COMPARE_FUNCTIONS_H
#define STINT_COMPARE_FUNCTIONS_H

#include "compare/evidence.h"

/* Replaces the stacks of each thread by a series for each name. Returns 0 or -ENOMEM. */
int functions_flatten(struct profile *profile);

/* Before the verdicts: a function that is too small on both sides neither gates nor is shown. Returns 0 or -ENOMEM. */
int functions_leave_out_small(struct evidence *evidence);

#endif
