/*
 * How a benchmark program finds the heap tap, if that is loaded. The tap has an ELF note of this owner, which
 * holds the distance to its counter as 32 bits. Released programs look for it, so it cannot change.
 */
#ifndef STINT_BASE_ALLOCATION_COUNTER_H
#define STINT_BASE_ALLOCATION_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

#define ALLOCATION_COUNTER_OWNER "stint-heap"

/* A number that rises with each allocation of the calling thread, or of any. ALLOCATIONS_UNKNOWN if it sees none. */
typedef uint64_t allocation_counter(bool of_all_threads);

#define ALLOCATIONS_UNKNOWN UINT64_MAX

#endif
