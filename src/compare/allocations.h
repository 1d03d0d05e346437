/*
 * The heap is judged as a whole, since an allocation that only moves to another function costs nothing. The rows of
 * functions say where the whole has changed.
 */
#ifndef STINT_COMPARE_ALLOCATIONS_H
#define STINT_COMPARE_ALLOCATIONS_H

#include "compare/evidence.h"

/* Adds a stack's own amount to the series of the whole heap. Returns 0 or -ENOMEM. */
int allocations_add_to_whole(struct profile *profile, const struct series *stack, double amount);

static inline bool comparison_row_is_whole_heap(const struct comparison_row *row) {
    return row->outside_total && metric_is_of_heap(row->metric);
}

/* Before the verdicts: the functions of a whole neither gate nor are shown. */
void allocations_leave_out_functions(struct evidence *evidence);
/* After them: those that have changed with it are, and may settle a whole that varies from run to run. */
void allocations_judge(struct evidence *evidence);

#endif
