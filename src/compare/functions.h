/* Stacks are compared function by function, by what each function's own code took. */
#ifndef STINT_COMPARE_FUNCTIONS_H
#define STINT_COMPARE_FUNCTIONS_H

#include "compare/judge.h"

/* In sampling errors. One side has none of 14 samples by chance once in 16,000 times. */
#define SURE_SHIFT 3.7

/* Each returns 0 or -ENOMEM. This one keeps the stacks, and replaces those of each thread by a series for each name. */
int functions_flatten(struct evidence *evidence, enum side side, size_t pair, struct profile *profile);

/* Before the estimates: a function that is too small on both sides neither gates nor is shown. */
int functions_leave_out_small(struct evidence *evidence);
/* After them: fills in the rows' findings. A row that absorbs others gets a new change. See moves.c. */
int functions_find_moves(struct evidence *evidence, struct change *changes, struct risks risks);
/* After the verdicts: corrects them by those findings. */
int functions_judge(struct evidence *evidence);

/* At the end: says what was done about time that moved. */
int functions_note_moves(struct evidence *evidence);
/* The sampler's start in each thread and process takes time. Where the sides differ in that, no row that holds it is
 * judged. */
int functions_note_starts(struct evidence *evidence, size_t *doubts);

#endif
