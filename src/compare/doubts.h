/* Reasons why a comparison cannot pass, or needs a warning, although no row is proved slower. */
#ifndef STINT_COMPARE_DOUBTS_H
#define STINT_COMPARE_DOUBTS_H

#include "compare/judge.h"

/* Call after `judge`. Adds warnings, and counts the rows that are in doubt. Returns 0 or -ENOMEM. */
int doubts_note(struct evidence *evidence, size_t *count);
/* A part of that: the rows that the new side lacks. */
int doubts_note_removals(struct evidence *evidence, size_t *doubts);
/*
 * The same for unclear rows and totals that look far slower. Call once the totals are judged, and before sorting.
 * `judges_plainly` says that rows with no interval will get a verdict.
 */
int doubts_note_grave(struct evidence *evidence, bool judges_plainly, size_t *doubts);
/*
 * The same for saved results in which no row is slower, once the totals are judged. `plain_limit`, which may be NULL,
 * judges lengths that have no interval.
 */
int doubts_note_longer_runs(struct evidence *evidence, const double *plain_limit, size_t *count);
/* Without lifetimes, `wall` is the busiest thread's sum, which is another figure wherever threads took turns. */
int doubts_note_missing_lives(struct evidence *evidence, size_t *count);
/* A thread's life ends with its last zone, so the loss of a tiny one can put two threads into one chain. */
int doubts_note_shorter_lives(struct evidence *evidence, size_t *count);

/* Where a run's counts lack a program, only the figures of whole commands can be judged. */
int doubts_note_unreached(struct comparison *comparison, size_t *count);

/* Keeps the first such clause, around the row's name, so that the headline does not contradict a warning. */
int doubts_add_caveat(struct comparison *comparison, const char *before, const struct label_set *labels,
                      const struct path *path, const char *after);

/* After the totals have been judged: the rows and totals that have runs which lie far out. */
int doubts_note_rare_runs(struct evidence *evidence, size_t *count);

#endif
