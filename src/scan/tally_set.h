/* A hash table with a count for each value of each series. When it reaches its size, it is emptied into the spill file.
 */
#ifndef STINT_SCAN_TALLY_SET_H
#define STINT_SCAN_TALLY_SET_H

#include "scan/spill.h"

struct weighed_value {
    double value;
    uint32_t owner; /* the number of its series */
    uint32_t count; /* those of one call add up to less than 2^32 */
};

/* All zeros but for the first two is an empty one. */
struct tally_set {
    struct spill *spill;
    size_t byte_limit;
    struct tally_slot *slots;
    size_t capacity, count;
    uint64_t added; /* since it was last empty, so that no count overflows */
};

/* Each returns 0 or a negative errno. */
int tally_set_add(struct tally_set *set, const struct weighed_value *values, size_t count);
int tally_set_merge(struct tally_set *set, const struct tally_set *from);
int tally_set_spill(struct tally_set *set);
/* In place of spilling, adds the tallies to the series that their owners number. */
int tally_set_hand_over(const struct tally_set *set, struct series *const *series);

void tally_set_free(const struct tally_set *set);

#endif
