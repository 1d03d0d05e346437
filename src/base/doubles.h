/* Order among doubles, none of which may be NaN. */
#ifndef STINT_BASE_DOUBLES_H
#define STINT_BASE_DOUBLES_H

#include <stddef.h>

/* For qsort, of doubles or of structs that begin with one. */
int doubles_compare(const void *left, const void *right);
void doubles_sort(double *values, size_t count);

/* Both give NaN for no values. The first sorts them. */
double doubles_median(double *values, size_t count);
double doubles_median_of_sorted(const double *values, size_t count);

#endif
