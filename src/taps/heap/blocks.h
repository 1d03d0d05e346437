/* The live blocks, by address. Any thread may add and remove them. */
#ifndef STINT_TAPS_HEAP_BLOCKS_H
#define STINT_TAPS_HEAP_BLOCKS_H

#include "os/guards.h"

struct block {
    uint64_t size;
    uint32_t site; /* 0 for no block */
};

enum { SHARD_BITS = 10 };

/* All zeros is empty. Neighbouring blocks share a shard, so threads with memory of their own seldom meet. */
struct blocks {
    struct shard {
        _Alignas(64) struct lock lock;
        struct block_slot *slots;
        size_t capacity, count;
    } shards[1 << SHARD_BITS];
};

/* Swaps `*block` for the one that the address had, if its end went unseen. False when memory is short. */
bool blocks_add(struct blocks *blocks, const void *address, struct block *block);
struct block blocks_remove(struct blocks *blocks, const void *address);

#endif
