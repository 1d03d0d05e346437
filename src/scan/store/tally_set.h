/*
 * A hash table with a count for each value of each series. When it reaches its size, it is emptied into the spill file.
 * If few values had recurred by then, it is a plain list for a while.
 */
#ifndef STINT_SCAN_STORE_TALLY_SET_H
#define STINT_SCAN_STORE_TALLY_SET_H

#include "scan/store/spill.h"

/* All zeros but for the first two is an empty one. */
struct tally_set {
    struct spill *spill;
    size_t byte_limit;
    struct weighed_value *slots; /* a free one has a count of 0 */
    size_t capacity, count;
    uint64_t added;   /* since it was last empty, so that no count overflows */
    uint64_t offered; /* samples since then, also those that the caller counted elsewhere; the caller adds to it */
    unsigned lists_left;
};

/* Each returns 0 or a negative errno. The counts of one call add up to less than 2^32. */
int tally_set_add(struct tally_set *set, const struct weighed_value *values, size_t count);
int tally_set_merge(struct tally_set *set, const struct tally_set *from);
int tally_set_spill(struct tally_set *set);
/* In place of spilling, adds the tallies to the series that their owners number. */
int tally_set_hand_over(const struct tally_set *set, struct series *const *series);

void tally_set_free(const struct tally_set *set);

#endif
