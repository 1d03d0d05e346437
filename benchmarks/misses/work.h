/* Kinds of work, for the old and the new side of a regression. */
#ifndef STINT_BENCHMARKS_MISSES_WORK_H
#define STINT_BENCHMARKS_MISSES_WORK_H

/* `old_amount`, or `new_amount` where SIDE is "new". */
long by_side(long old_amount, long new_amount);

/* A step takes about a nanosecond. */
void work_compute(long steps);
void work_miss_cache(long loads);
void work_call_kernel(long calls);
void work_fault(long pages);
/* Computes while it holds a lock that all threads share. */
void work_locked(long steps);
/* Calls `work` on this thread and on a new one at once. */
void work_on_two_threads(void (*work)(long), long here, long there);

#endif
