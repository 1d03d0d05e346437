/*
 * Tallies in a temporary file with no name. The file is a row of runs, each sorted by series. A series' blocks are
 * chained through the file, so memory holds only the place of its last.
 */
#ifndef STINT_SCAN_SPILL_H
#define STINT_SCAN_SPILL_H

#include "profile/profile.h"

enum { SPILL_BLOCK_LIMIT = 4096 };

struct spill;

/* The file is made at the first run. NULL when memory is short. */
struct spill *spill_new(void);
void spill_free(void *spill);

bool spill_is_used(const struct spill *spill);

/* Threads may each write a run at once. A failure is remembered until the run's end. */
struct spill_run {
    struct spill *spill;
    uint64_t offset; /* of the buffer's start */
    ARRAY(char) buffer;
    int status;
};

void spill_begin_run(struct spill *spill, struct spill_run *run, size_t owners, size_t blocks, size_t tallies);
void spill_add_block(struct spill_run *run, uint32_t owner, const struct tally *tallies, size_t count);
int spill_end_run(struct spill_run *run);

/* Adds what was spilled to the series that its owners number. They read the file for as long as they live. */
int spill_hand_over(struct spill *spill, struct series *const *series);

#endif
