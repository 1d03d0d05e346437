/* Order among doubles, none of which may be NaN. */
#ifndef STINT_BASE_DOUBLES_H
#define STINT_BASE_DOUBLES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* An integer in the same order as the doubles. */
static inline uint64_t doubles_key(double value) {
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> 63) | 1ULL << 63);
}

/* For qsort, of doubles or of structs that begin with one. */
int doubles_compare(const void *left, const void *right);
void doubles_sort(double *values, size_t count);

/* Both give NaN for no values. The first sorts them. */
double doubles_median(double *values, size_t count);
double doubles_median_of_sorted(const double *values, size_t count);

#endif
