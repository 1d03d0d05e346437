/*
 * The exact peak of the live bytes, without a total that all threads would contend for. The room between the live bytes
 * and the peak is shared out as credit. A thread allocates from its own credit and frees into it. Only one that runs
 * out takes the lock and calls in the others' credit, and the peak rises only when there is none left.
 */
#ifndef STINT_TAPS_HEAP_PEAK_H
#define STINT_TAPS_HEAP_PEAK_H

#include "taps/heap/locking.h"

/* One for each thread. All zeros is none. */
struct credit {
    int64_t bytes; /* one more than the thread has, or 0 once it has been called in */
    uint64_t peak; /* which cannot change until then */
    struct credit *next;
};

/* All zeros is an empty heap. */
struct peak {
    struct lock lock;
    uint64_t bytes;
    int64_t spare;          /* the room that no thread has */
    struct credit *credits; /* those that have not been called in */
};

uint64_t peak_change_slowly(struct peak *peak, struct credit *own, int64_t change);

/* Adds to the live bytes, and gives the peak as it was just before. */
static inline uint64_t peak_change(struct peak *peak, struct credit *own, int64_t change) {
    int64_t bytes = __atomic_load_n(&own->bytes, __ATOMIC_RELAXED);
    if (bytes <= 0 || bytes <= change)
        return peak_change_slowly(peak, own, change);
    if (!is_threaded())
        own->bytes = bytes - change;
    else if (!__atomic_compare_exchange_n(&own->bytes, &bytes, bytes - change, false, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED))
        return peak_change_slowly(peak, own, change);
    return own->peak;
}

#endif
