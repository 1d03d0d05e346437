/* Stacks are compared function by function, by what each function's own code took. */
#ifndef STINT_COMPARE_FUNCTIONS_H
#define STINT_COMPARE_FUNCTIONS_H

#include "compare/evidence.h"

/* Replaces the stacks of each thread by a series for each name. Returns 0 or -ENOMEM. */
int functions_flatten(struct profile *profile);

/* Before the verdicts: a function that is too small on both sides neither gates nor is shown. Returns 0 or -ENOMEM. */
int functions_leave_out_small(struct evidence *evidence);

/* The sampler's start in each thread and process is part of a run's time. */
void functions_count_threads(struct evidence *evidence, enum side side, const struct profile *profile);
/* After the verdicts: where the sides differ in that cost, no row that holds it is judged. Returns 0 or -ENOMEM. */
int functions_note_starts(struct evidence *evidence, size_t *doubts);

#endif
