/*
 * Exact counts of every value of every series, in bounded memory. Logs print few digits, so most values land on their
 * series' ruler. The others go to a hash table, and from there, if they are very many, to the spill file.
 */
#ifndef STINT_SCAN_STORE_TALLIES_H
#define STINT_SCAN_STORE_TALLIES_H

#include "scan/store/dense_counts.h"
#include "scan/store/tally_set.h"

/* A value on its way to be counted. */
struct reading {
    double value;
    uint32_t owner;  /* the number of its key, and after routing that of its series */
    uint32_t offset; /* of its line in the chunk */
};

/* One thread's. The rulers may take as much memory as the set. */
struct tally_table {
    struct tally_set set;
    ARRAY(struct ruler) rulers; /* by owner, from `first_owner` on */
    size_t first_owner, marks;
};

/* Each returns 0 or a negative errno. All owners so far are below `owner_count`. */
int tally_table_add(struct tally_table *table, const struct reading *readings, size_t count, size_t owner_count);
/* Says that the owners so far will get no more, so that their rulers can go. */
int tally_table_retire(struct tally_table *table, size_t owner_count);
/* Moves all of `from` into `table`. */
int tally_table_merge(struct tally_table *table, struct tally_table *from);
int tally_table_spill(struct tally_table *table);
/* In place of spilling, adds the tallies to the series that their owners number. */
int tally_table_hand_over(const struct tally_table *table, struct series *const *series);

/* Of distinct values, or a little more. */
size_t tally_table_count(const struct tally_table *table);
/* Leaves it empty. */
void tally_table_free(struct tally_table *table);

#endif
