/*
 * Counts of the values 0, 1, 2 and so on times a power of ten, in a plain array. A busy series gets one, because it is
 * a tenth the size of a hash table and so stays in the cache.
 */
#ifndef STINT_SCAN_STORE_DENSE_COUNTS_H
#define STINT_SCAN_STORE_DENSE_COUNTS_H

#include "scan/words.h"

#include <stdbool.h>

/* All zeros is one with no marks. The step is `times` over `per`, of which one is 1. */
struct ruler {
    uint16_t *counts;
    double marks_in_one, times, per;
    uint32_t size;
    uint32_t misses; /* values that were not on it */
};

ALWAYS_INLINE double ruler_value(const struct ruler *ruler, uint32_t mark) {
    return (double)mark * ruler->times / ruler->per;
}

/* Rounds by way of a sum whose last bit is worth 1. Any value gives some mark, so check it with ruler_value. */
ALWAYS_INLINE uint32_t ruler_mark(const struct ruler *ruler, double value) {
    double shifted = value * ruler->marks_in_one + 0x1p52;
    return (uint32_t)word_at(&shifted);
}

/* NULL if the value is not on the ruler. */
ALWAYS_INLINE uint16_t *ruler_count(const struct ruler *ruler, double value) {
    uint32_t mark = ruler_mark(ruler, value);
    return LIKELY(mark < ruler->size && ruler_value(ruler, mark) == value) ? &ruler->counts[mark] : NULL;
}

/* Makes the ruler finer or longer so as to hold `value`, if that takes no more than `size_limit` marks and no count is
 * lost. */
void ruler_refit(struct ruler *ruler, double value, size_t size_limit);

#endif
