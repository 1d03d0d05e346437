#include "scan/store/block.h"

#include <math.h>

/* 18 minutes in nanoseconds. The squares of a whole block then add up within 128 bits. */
#define WHOLE_LIMIT 0x1p40

static uint8_t size_for(uint64_t bits) {
    return bits ? (uint8_t)((71 - __builtin_clzll(bits)) / 8) : 0;
}

static void choose_sizes(struct block *block, const struct weighed_value *values, size_t count, uint32_t first_owner) {
    uint64_t wholes = 0, counts = 0, owners = 0;
    bool whole = true;
    for (const struct weighed_value *item = values; item < values + count; item++) {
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

size_t block_pack(struct block *block, const struct weighed_value *values, size_t count, uint32_t first_owner) {
    choose_sizes(block, values, count, first_owner);
    size_t value_size = block->value_size, count_size = block->count_size, owner_size = block->owner_size;
    bool whole = block->whole;
    char *out = block->bytes;
    for (const struct weighed_value *item = values; item < values + count; item++) {
        out = put(out, whole ? (uint64_t)(int64_t)item->value : word_at(&item->value), value_size);
        out = put(out, item->count - 1, count_size);
        out = put(out, item->owner - first_owner, owner_size);
    }
    return (size_t)(out - (char *)block);
}

static struct moments whole_moments(const struct weighed_value *values, size_t count) {
    uint64_t samples = 0;
    unsigned __int128 sum = 0, squares = 0;
    for (const struct weighed_value *item = values; item < values + count; item++) {
        uint64_t integer = (uint64_t)(int64_t)item->value;
        unsigned __int128 product = (unsigned __int128)integer * item->count;
        samples += item->count;
        sum += product;
        squares += product * integer;
    }
    return (struct moments){samples, wide_of_integer(sum), wide_of_integer(squares)};
}

struct block_summary block_summarise(const struct block *block, const struct weighed_value *values) {
    struct moments moments = block->whole ? whole_moments(values, block->count) : (struct moments){0};
    for (size_t index = 0; !block->whole && index < block->count; index++)
        moments_add(&moments, values[index].value, values[index].count);
    double min = INFINITY, max = -INFINITY;
    for (const struct weighed_value *item = values; item < values + block->count; item++) {
        min = item->value < min ? item->value : min;
        max = item->value > max ? item->value : max;
    }
    return (struct block_summary){moments, min, max};
}

ALWAYS_INLINE uint64_t take(const char **in, size_t size) {
    uint64_t mask = size < sizeof mask ? (1ULL << 8 * size) - 1 : UINT64_MAX, word = word_at(*in);
    *in += size;
    return word & mask;
}

ALWAYS_INLINE struct weighed_value take_value(const struct block *restrict block, const char **in) {
    struct weighed_value item;
    memcpy(&item.value, *in, sizeof item.value);
    uint64_t bits = take(in, block->value_size);
    item.value = block->whole ? (double)(int64_t)bits : item.value;
    item.count = (uint32_t)take(in, block->count_size) + 1;
    item.owner = (uint32_t)take(in, block->owner_size);
    return item;
}

void block_unpack(const struct block *restrict block, uint32_t first_owner, struct weighed_value *restrict values) {
    const char *in = block->bytes;
    for (size_t index = 0; index < block->count; index++) {
        values[index] = take_value(block, &in);
        values[index].owner += first_owner;
    }
}

void block_unpack_tallies(const struct block *restrict block, struct tally *restrict tallies) {
    const char *in = block->bytes;
    for (size_t index = 0; index < block->count; index++) {
        struct weighed_value item = take_value(block, &in);
        tallies[index] = (struct tally){item.value, item.count};
    }
}
