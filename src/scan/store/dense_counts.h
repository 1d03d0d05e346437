/*
 * Counts of the values 0, 1, 2 and so on times a power of ten, in a plain array. A busy series gets one, because it is
 * a tenth the size of a hash table and so stays in the cache.
 */
#ifndef STINT_SCAN_STORE_DENSE_COUNTS_H
#define STINT_SCAN_STORE_DENSE_COUNTS_H

#include "scan/words.h"

/* All zeros is one with no room. The step from one value to the next is `times` over `per`, of which one is 1. */
struct dense_counts {
    uint16_t *counts;
    double steps_in_one, times, per;
    uint32_t size;
    uint32_t misses; /* values that it had no count for */
};

ALWAYS_INLINE double dense_value(const struct dense_counts *dense, uint32_t index) {
    return (double)index * dense->times / dense->per;
}

/* Rounds by way of a sum whose last bit is worth 1. Any value gives some index, so check it with dense_value. */
ALWAYS_INLINE uint32_t dense_index(const struct dense_counts *dense, double value) {
    double shifted = value * dense->steps_in_one + 0x1p52;
    return (uint32_t)word_at(&shifted);
}

/* NULL if it has no count for the value. */
ALWAYS_INLINE uint16_t *dense_find(const struct dense_counts *dense, double value) {
    uint32_t index = dense_index(dense, value);
    return LIKELY(index < dense->size && dense_value(dense, index) == value) ? &dense->counts[index] : NULL;
}

/* Makes the steps finer or more so as to hold `value`, if that takes at most `size_limit` and no count is lost. */
void dense_refit(struct dense_counts *dense, double value, size_t size_limit);

#endif
