/* Arithmetic on a sweep's parameters, such as 120*{np}. */
#ifndef STINT_EXPERIMENT_FORMULA_H
#define STINT_EXPERIMENT_FORMULA_H

#include "base/text.h"

/* If a name starts at `*at`, moves past it, gives its value and returns true. */
typedef bool formula_lookup(void *context, const char **at, double *value);

/* Reads the formula at `*at` and moves past it. False if there is none. A value may be NaN or infinite. */
bool formula_read(const char **at, formula_lookup *lookup, void *context, double *value);
/* The same for two formulas with <, <=, =, ==, !=, >= or > between them. Nothing holds of NaN. */
bool formula_read_comparison(const char **at, formula_lookup *lookup, void *context, bool *holds);

/* Writes it without an exponent. False if it is not finite, or too large for its last digit to be right. */
bool formula_write_value(struct text *out, double value);

#endif
