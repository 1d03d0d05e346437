/*
 * Ranges of decimal numbers, for a benchmark's arguments and a sweep's parameters.
 *
 *   1..4                 1, 2, 3, 4
 *   0..10:4  8..100:x4   0, 4, 8 and 8, 32: these stop at the last step that fits
 *   0..10+4  8..100*4    0, 4, 8, 10 and 8, 32, 100: these always end with the upper end
 */
#ifndef STINT_BENCH_RANGE_H
#define STINT_BENCH_RANGE_H

#include "base/options.h"

/* A number is kept as a whole count of its last decimal place, so that steps add up exactly. */
struct range {
    __int128 first, last;
    __int128 step; /* a factor is a plain integer */
    int places;
    bool multiplies, includes_last;
    bool keeps_zeros;              /* at the end of a value, as hyperfine does */
    int first_places, step_places; /* as they were written */
};

/* Whether `text` starts with a number and two dots. A path such as ../data does not. */
bool range_is_intended(const char *text);
int range_parse(struct range *range, const char *text, struct error *error);
/* As for FIRST..LAST:STEP, but with hyperfine's spelling of the values. `step` may be NULL. */
int range_from_parts(struct range *range, const char *first, const char *last, const char *step, struct error *error);

/* Adds the values, whose texts live in `pool`. Returns 0, -ENOMEM, or -E2BIG if the list would grow past `limit`. */
int range_expand(const struct range *range, text_list *values, size_t limit, struct pool *pool);

#endif
