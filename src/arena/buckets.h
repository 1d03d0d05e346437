/* The buckets that zones and values count their samples in. */
#ifndef STINT_ARENA_BUCKETS_H
#define STINT_ARENA_BUCKETS_H

#include "arena/layout.h"

#include <string.h>

static inline uint32_t bucket_of(uint64_t ticks) {
    uint32_t shift = 57 - (uint32_t)__builtin_clzll(ticks | PAGE_BUCKETS);
    return shift * PAGE_BUCKETS + (uint32_t)(ticks >> shift);
}

/* Within 0.78% of all that fall into the bucket. */
static inline double bucket_middle(uint32_t bucket) {
    uint32_t shift = bucket < 2 * PAGE_BUCKETS ? 0 : bucket / PAGE_BUCKETS - 1;
    return (double)((uint64_t)(bucket - shift * PAGE_BUCKETS) << shift) + (double)((UINT64_C(1) << shift) - 1) / 2;
}

/* A double has 52 stored bits, of which a bucket keeps 6. */
enum { VALUE_DROPPED_BITS = 46 };

/* The number that a value page's bucket stands for. */
static inline double value_bucket_number(uint32_t key, uint32_t bucket) {
    uint64_t bits = ((uint64_t)key * PAGE_BUCKETS + bucket) << VALUE_DROPPED_BITS;
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

#endif
