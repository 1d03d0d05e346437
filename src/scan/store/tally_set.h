/*
 * The values that have no dense count. They start in a plain list, which goes to the spill whenever it is full. Once
 * most of them prove to recur, they are counted in a hash table instead, until that fills up with few repeats.
 */
#ifndef STINT_SCAN_STORE_TALLY_SET_H
#define STINT_SCAN_STORE_TALLY_SET_H

#include "scan/store/spill.h"

/* Estimates how many different values there have been, from a sample that is chosen by their hashes. */
struct distinct_sketch {
    uint64_t values, bits_set;
    uint64_t bits[1024];
};

/* All zeros but for the first two is an empty one. */
struct tally_set {
    struct spill *spill;
    size_t byte_limit;
    ARRAY(struct weighted_value) list;
    struct distinct_sketch sketch; /* of what was listed, also before the last spill */
    struct weighted_value *slots;  /* NULL while it lists; a free one has a count of 0 */
    size_t capacity, used;
    uint64_t added; /* to the slots since they were last empty, so that no count overflows */
};

/* Each returns 0 or a negative errno. Any 1,024 counts in a row add up to less than 2^32. */
int tally_set_add(struct tally_set *set, const struct weighted_value *values, size_t count);
/* Leaves it empty. */
int tally_set_spill(struct tally_set *set);

/* What it holds, in no order and perhaps with repeats. The set is then fit only to be freed. */
struct weighted_value *tally_set_finish(struct tally_set *set, size_t *count);
size_t tally_set_count(const struct tally_set *set);

/* Leaves it empty. */
void tally_set_free(struct tally_set *set);

#endif
