/*
 * Exact counts of every value of every series, in bounded memory. Logs print few digits, so most values land in their
 * series' dense counts. The others go to a tally set, and from there, if they are many, to the spill.
 */
#ifndef STINT_SCAN_STORE_TALLIES_H
#define STINT_SCAN_STORE_TALLIES_H

#include "scan/store/dense_counts.h"
#include "scan/store/tally_set.h"

/* A value on its way to be counted. */
struct parsed_sample {
    double value;
    uint32_t owner;  /* the number of its key, and after routing that of its series */
    uint32_t offset; /* of its line in the chunk */
};

/* One thread's. The dense counts may take as much memory as the set. */
struct tally_table {
    struct tally_set set;
    ARRAY(struct dense_counts) dense; /* by owner, from `first_owner` on */
    size_t first_owner, dense_size;
    unsigned strides_to_skip;
};

/* Each returns 0 or a negative errno. All owners so far are below `owner_count`. */
int tally_table_add(struct tally_table *table, const struct parsed_sample *samples, size_t count, size_t owner_count);
/* Says that the owners so far will get no more, so that their dense counts can go. */
int tally_table_retire(struct tally_table *table, size_t owner_count);
/* Moves all of `from` into `table`. */
int tally_table_merge(struct tally_table *table, struct tally_table *from);
int tally_table_spill(struct tally_table *table);
/* Moves the tallies to the series that their owners number, or to the spill where that is quicker. */
int tally_table_hand_over(struct tally_table *table, struct series *const *series);

/* Of the tallies that it holds, among which a value may recur. */
size_t tally_table_count(const struct tally_table *table);
/* Leaves it empty. */
void tally_table_free(struct tally_table *table);

#endif
