/*
 * Allocations, summed by stack. Each thread has a tree as in stacks.h, and a node that called the allocator has a site.
 *
 * Nothing is copied when the heap reaches a new peak. Each change of a site instead comes with the size that the peak
 * had just before, and the site sums the changes that came with the largest size. If that is still the peak in the end,
 * they are the ones that followed it. The order in which threads enter their changes does not matter.
 */
#ifndef STINT_ARENA_HEAP_H
#define STINT_ARENA_HEAP_H

#include "arena/stacks.h"
#include "os/guards.h"

struct heap_balance {
    int64_t live;
    uint64_t peak;
    int64_t since_peak;
};

static inline void heap_balance_change(struct heap_balance *balance, int64_t bytes, uint64_t peak) {
    if (peak >= balance->peak) {
        STORE(balance->since_peak, (peak == balance->peak ? balance->since_peak : 0) + bytes);
        STORE(balance->peak, peak);
    }
    STORE(balance->live, balance->live + bytes);
}

/* `peak` is the process's. */
static inline double heap_balance_at_peak(const struct heap_balance *balance, uint64_t peak) {
    return (double)LOAD(balance->live) - (LOAD(balance->peak) >= peak ? (double)LOAD(balance->since_peak) : 0);
}

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): other threads keep to a cache line of their own
struct heap_site {
    uint64_t allocations, bytes; /* since `reset_ticks` */
    uint64_t reset_ticks;
    struct heap_balance own;
    _Alignas(RECORD_ALIGNMENT) arena_offset thread; /* the one that writes all above */
    struct lock lock;
    struct heap_balance others; /* what other threads have freed */
};

struct process_heap {
    uint64_t peak;
    uint64_t resident; /* the most, as of its exit; 0 if unknown */
    uint64_t overhead; /* the tap's own memory outside the arena */
};

#endif
