/* The sentence with which a comparison begins. */
#ifndef STINT_COMPARE_HEADLINE_H
#define STINT_COMPARE_HEADLINE_H

#include "compare/conclude.h"

/* The rows are sorted. `limit` is that of --fail-above if a row is above it, else NaN. Returns 0 or -ENOMEM. */
int headline_make(struct evidence *evidence, enum outcome outcome, double limit);

#endif
