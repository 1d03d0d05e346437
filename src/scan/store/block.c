#include "scan/store/block.h"

#include <math.h>

#define WHOLE_LIMIT 0x1p56 /* beyond which a double takes no more bytes */

static uint8_t size_for(uint64_t bits) {
    return bits ? (uint8_t)((71 - __builtin_clzll(bits)) / 8) : 0;
}

static void choose_sizes(struct block *block, const struct weighted_value *values, size_t count, uint32_t first_owner) {
    uint64_t wholes = 0, counts = 0, owners = 0;
    bool whole = true;
    for (const struct weighted_value *item = values; item < values + count; item++) {
        int64_t integer = item->value >= 0 && item->value < WHOLE_LIMIT ? (int64_t)item->value : 0;
        whole &= (double)integer == item->value;
        wholes |= (uint64_t)integer;
        counts |= item->count - 1;
        owners |= item->owner - first_owner;
    }
    block->count = (uint32_t)count;
    block->whole = whole;
    block->value_size = whole ? size_for(wholes) : sizeof(double);
    block->count_size = size_for(counts);
    block->owner_size = size_for(owners);
}

/* Writes a whole word, whose spare bytes the next one covers. */
ALWAYS_INLINE char *put(char *out, uint64_t word, size_t size) {
    memcpy(out, &word, sizeof word);
    return out + size;
}

size_t block_pack(struct block *block, const struct weighted_value *values, size_t count, uint32_t first_owner) {
    choose_sizes(block, values, count, first_owner);
    size_t value_size = block->value_size, count_size = block->count_size, owner_size = block->owner_size;
    bool whole = block->whole;
    char *out = block->bytes;
    for (const struct weighted_value *item = values; item < values + count; item++) {
        out = put(out, whole ? (uint64_t)(int64_t)item->value : word_at(&item->value), value_size);
        out = put(out, item->count - 1, count_size);
        out = put(out, item->owner - first_owner, owner_size);
    }
    return (size_t)(out - (char *)block);
}

/*
 * Sums in integers, whose unit is 2^-62 of the largest value's power of two. That is exact for every whole number, and
 * for every other value within a factor of 1,000 of the largest. The rest go the slow way.
 */
static struct moments sum_moments(const struct weighted_value *values, size_t count, double max) {
    double unit = ldexp(1, max > 0x1p-400 ? ilogb(max) - 62 : 0), units_in_one = 1 / unit;
    struct moments others = {0};
    uint64_t samples = 0;
    unsigned __int128 sum = 0, squares_high = 0, squares_low = 0;
    for (const struct weighted_value *item = values; item < values + count; item++) {
        int64_t integer = item->value > 0 ? (int64_t)(item->value * units_in_one) : 0;
        if (!LIKELY((double)integer * unit == item->value)) {
            moments_add(&others, item->value, item->count);
            continue;
        }
        unsigned __int128 square = (unsigned __int128)(uint64_t)integer * (uint64_t)integer;
        samples += item->count;
        sum += (unsigned __int128)(uint64_t)integer * item->count;
        squares_high += (square >> 64) * item->count;
        squares_low += (unsigned __int128)(uint64_t)square * item->count;
    }
    struct wide squares = wide_add(wide_multiply(wide_of_integer(squares_high), wide_of(0x1p64 * unit * unit)),
                                   wide_multiply(wide_of_integer(squares_low), wide_of(unit * unit)));
    moments_merge(&others, &(struct moments){samples, wide_multiply(wide_of_integer(sum), wide_of(unit)), squares});
    return others;
}

struct block_summary block_summarise(const struct weighted_value *values, size_t count) {
    double min = INFINITY, max = -INFINITY;
    for (const struct weighted_value *item = values; item < values + count; item++) {
        min = item->value < min ? item->value : min;
        max = item->value > max ? item->value : max;
    }
    return (struct block_summary){sum_moments(values, count, max), min, max};
}

void block_summary_add(const struct block_summary *summary, struct moments *moments, double *min, double *max) {
    if (!summary->moments.count)
        return;
    *min = moments->count ? fmin(*min, summary->min) : summary->min;
    *max = moments->count ? fmax(*max, summary->max) : summary->max;
    moments_merge(moments, &summary->moments);
}

ALWAYS_INLINE uint64_t take(const char **in, size_t size) {
    uint64_t mask = size < sizeof mask ? (1ULL << 8 * size) - 1 : UINT64_MAX, word = word_at(*in);
    *in += size;
    return word & mask;
}

ALWAYS_INLINE struct weighted_value take_value(const struct block *restrict block, const char **in) {
    struct weighted_value item;
    memcpy(&item.value, *in, sizeof item.value);
    uint64_t bits = take(in, block->value_size);
    item.value = block->whole ? (double)(int64_t)bits : item.value;
    item.count = (uint32_t)take(in, block->count_size) + 1;
    item.owner = (uint32_t)take(in, block->owner_size);
    return item;
}

void block_unpack(const struct block *restrict block, uint32_t first_owner, struct weighted_value *restrict values) {
    const char *in = block->bytes;
    for (size_t index = 0; index < block->count; index++) {
        values[index] = take_value(block, &in);
        values[index].owner += first_owner;
    }
}

void block_unpack_tallies(const struct block *restrict block, struct tally *restrict tallies) {
    const char *in = block->bytes;
    for (size_t index = 0; index < block->count; index++) {
        struct weighted_value item = take_value(block, &in);
        tallies[index] = (struct tally){item.value, item.count};
    }
}
