/*
 * Exact counts of every value of every series, in bounded memory. Logs print few digits, so a table of distinct values
 * is usually tiny. One that reaches its size is emptied into the spill file.
 */
#ifndef STINT_SCAN_TALLIES_H
#define STINT_SCAN_TALLIES_H

#include "scan/spill.h"

/* A value on its way to be counted. */
struct reading {
    double value;
    uint32_t owner;  /* the number of its key, and after routing that of its series */
    uint32_t offset; /* of its line in the chunk */
};

/* One thread's. All zeros but for the first two is an empty one. */
struct tally_table {
    struct spill *spill;
    size_t byte_limit;
    struct tally_slot *slots;
    size_t capacity, count;
    uint64_t added; /* since it was last empty */
};

/* Each returns 0 or a negative errno. */
int tally_table_add(struct tally_table *table, const struct reading *readings, size_t count);
int tally_table_spill(struct tally_table *table);
/* In place of spilling, adds the tallies to the series that their owners number. */
int tally_table_hand_over(const struct tally_table *table, struct series *const *series);

void tally_table_free(struct tally_table *table);

#endif
