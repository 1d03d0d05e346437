/* Each shard is a hash table with linear probing. */
#include "taps/heap/blocks.h"

#include "os/sampling/unshared_pages.h"
#include "record/probe.h"
#include "taps/heap/locking.h"

enum { ADDRESS_BITS = 48, REGION_BITS = 18, FIRST_CAPACITY = 256 };
static const uint64_t GOLDEN = 0x9e3779b97f4a7c15, ADDRESS_MASK = (UINT64_C(1) << ADDRESS_BITS) - 1;

/* All zeros is empty. */
struct block_slot {
    uint64_t address; /* with bits 32 and up of the size above it */
    uint32_t size, site;
};

static struct shard *shard_of(struct blocks *blocks, uint64_t address) {
    return &blocks->shards[(address >> REGION_BITS) * GOLDEN >> (64 - SHARD_BITS)];
}

static size_t home_of(const struct shard *shard, uint64_t address) {
    return (size_t)((unsigned __int128)(((address & ADDRESS_MASK) >> 3) * GOLDEN) * shard->capacity >> 64);
}

/* The one that has the address, or the empty one where it would go. */
static struct block_slot *find_slot(const struct shard *shard, uint64_t address) {
    size_t at = home_of(shard, address);
    while (shard->slots[at].site && (shard->slots[at].address ^ address) & ADDRESS_MASK)
        at = (at + 1) & (shard->capacity - 1);
    return &shard->slots[at];
}

static struct block block_in(const struct block_slot *slot) {
    return (struct block){slot->address >> ADDRESS_BITS << 32 | slot->size, slot->site};
}

SLOW_PATH bool grow(struct shard *shard) {
    struct block_slot *old = shard->slots;
    size_t old_capacity = shard->capacity, capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    int saved_errno = errno;
    struct block_slot *slots = pages_allocate_unshared(capacity * sizeof *slots);
    errno = saved_errno;
    if (!slots)
        return false;
    shard->slots = slots;
    shard->capacity = capacity;
    for (size_t i = 0; old && i < old_capacity; i++)
        if (old[i].site)
            *find_slot(shard, old[i].address) = old[i];
    pages_free(old, old_capacity * sizeof *old);
    probe_heap_add_overhead((int64_t)((capacity - old_capacity) * sizeof *slots));
    return true;
}

bool blocks_add(struct blocks *blocks, const void *pointer, struct block *block) {
    uint64_t address = (uintptr_t)pointer & ADDRESS_MASK;
    struct shard *shard = shard_of(blocks, address);
    take_if_threaded(&shard->lock);
    bool has_room = 8 * shard->count < 5 * shard->capacity || grow(shard);
    if (has_room) {
        struct block_slot *slot = find_slot(shard, address);
        struct block earlier = block_in(slot);
        *slot = (struct block_slot){address | block->size >> 32 << ADDRESS_BITS, (uint32_t)block->size, block->site};
        shard->count += !earlier.site;
        *block = earlier;
    }
    release_if_threaded(&shard->lock);
    return has_room;
}

/* Moves back the blocks that a search would no longer reach. */
static void close_gap(struct shard *shard, size_t gap) {
    size_t mask = shard->capacity - 1;
    for (size_t at = (gap + 1) & mask; shard->slots[at].site; at = (at + 1) & mask) {
        if (((at - home_of(shard, shard->slots[at].address)) & mask) >= ((at - gap) & mask)) {
            shard->slots[gap] = shard->slots[at];
            gap = at;
        }
    }
    shard->slots[gap] = (struct block_slot){0};
    shard->count--;
}

struct block blocks_remove(struct blocks *blocks, const void *pointer) {
    uint64_t address = (uintptr_t)pointer & ADDRESS_MASK;
    struct shard *shard = shard_of(blocks, address);
    struct block block = {0};
    take_if_threaded(&shard->lock);
    const struct block_slot *slot = shard->count ? find_slot(shard, address) : NULL;
    if (slot && slot->site) {
        block = block_in(slot);
        close_gap(shard, (size_t)(slot - shard->slots));
    }
    release_if_threaded(&shard->lock);
    return block;
}
