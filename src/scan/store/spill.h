/*
 * Packed values: the first few megabytes in memory, and the rest in a temporary file with no name. A series' blocks
 * are chained, so only the place of its last is kept. Where a write has just a few values of each series, neighbouring
 * series share a chain, and are separated at the end: otherwise every few values would cost a system call to read.
 */
#ifndef STINT_SCAN_STORE_SPILL_H
#define STINT_SCAN_STORE_SPILL_H

#include "profile/profile.h"
#include "scan/store/block.h"

struct spill;

/* The file is made only when it is needed. NULL when memory is short. */
struct spill *spill_new(void);
void spill_free(void *spill);

bool spill_is_used(const struct spill *spill);

/* Threads may write at once. Returns 0 or a negative errno. */
int spill_write(struct spill *spill, const struct weighted_value *values, size_t count);

/* Adds what was spilled to the series that its owners number. They read the file for as long as they live. */
int spill_hand_over(struct spill *spill, struct series *const *series, size_t thread_count);

#endif
