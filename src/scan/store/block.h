/* Up to BLOCK_LIMIT values in few bytes, since fresh pages of a file cost more than packing does. */
#ifndef STINT_SCAN_STORE_BLOCK_H
#define STINT_SCAN_STORE_BLOCK_H

#include "profile/distribution.h"
#include "scan/words.h"

enum { BLOCK_LIMIT = 4096 };

struct weighted_value {
    double value;
    uint32_t owner; /* the number of its series */
    uint32_t count;
};

/* Each value takes the same bytes: those of the number, of its count less one, and of its owner less the first. */
struct block {
    uint64_t link; /* for the caller */
    uint32_t count;
    uint8_t value_size, count_size, owner_size;
    bool whole; /* the numbers are integers, in place of a double's bits */
    char bytes[BLOCK_LIMIT * sizeof(struct weighted_value) + sizeof(uint64_t)];
};

/* What a distribution keeps beside its tallies. */
struct block_summary {
    struct moments moments;
    double min, max;
};

/* Returns how many of the block's leading bytes matter. */
size_t block_pack(struct block *block, const struct weighted_value *values, size_t count, uint32_t first_owner);
/* Of up to BLOCK_LIMIT values. */
struct block_summary block_summarise(const struct weighted_value *values, size_t count);
/* Adds a summary to another, or to a distribution. */
void block_summary_add(const struct block_summary *summary, struct moments *moments, double *min, double *max);

void block_unpack(const struct block *block, uint32_t first_owner, struct weighted_value *values);
void block_unpack_tallies(const struct block *block, struct tally *tallies);

#endif
