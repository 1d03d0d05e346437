/* The last step of a comparison: its summary rows, its order, its notes and its outcome. */
#ifndef STINT_COMPARE_CONCLUDE_H
#define STINT_COMPARE_CONCLUDE_H

#include "compare/judge.h"

/* The worst that holds. */
enum outcome { OUTCOME_PASS, OUTCOME_UNCLEAR, OUTCOME_REGRESSION, OUTCOME_FAILURE };

struct gate {
    const double *fail_above; /* NULL, or a plain change that is a regression */
    bool fail_unclear;
};

/* Each returns 0 or -ENOMEM. This one notes that saved data are unpaired, and whether their machines differ. */
int conclude_origins(struct comparison *comparison, const struct profile profiles[SIDE_COUNT]);

/* Call once, after `judge` with the same risks. */
int conclude(struct evidence *evidence, struct risks risks, struct gate gate, enum outcome *outcome);
/* A part of that, once the rows are sorted. `limit` is that of --fail-above if a row is above it, else NaN. */
int headline_make(struct evidence *evidence, enum outcome outcome, double limit);

#endif
