#include "scan/tally_set.h"

#include "scan/words.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { FIRST_CAPACITY = 256, HUGE_PAGE = 2 << 20, LOOK_AHEAD = 16, STRIDE = 1024 };

struct tally_slot {
    uint64_t bits; /* of the value */
    uint32_t owner;
    uint32_t count; /* 0 in a free slot */
};

static struct tally slot_tally(const struct tally_slot *slot) {
    struct tally tally = {.count = slot->count};
    memcpy(&tally.value, &slot->bits, sizeof tally.value);
    return tally;
}

ALWAYS_INLINE size_t home_of(uint64_t bits, uint32_t owner, size_t mask) {
    return (word_mix(bits ^ owner, 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93 >> 32) & mask;
}

ALWAYS_INLINE struct tally_slot *find_slot(struct tally_slot *slots, size_t mask, size_t at, uint64_t bits,
                                           uint32_t owner) {
    while (!LIKELY(slots[at].bits == bits && slots[at].owner == owner) && slots[at].count)
        at = (at + 1) & mask;
    return &slots[at];
}

/* Straight from the system, so that a freed table leaves the process, and in huge pages, since use is at random. */
static struct tally_slot *slots_allocate(size_t capacity) {
    size_t size = capacity * sizeof(struct tally_slot);
    if (size < HUGE_PAGE)
        return malloc(size);
    void *slots = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED)
        return NULL;
    madvise(slots, size, MADV_HUGEPAGE);
    return slots;
}

void tally_set_free(const struct tally_set *set) {
    if (set->capacity * sizeof *set->slots < HUGE_PAGE)
        free(set->slots);
    else
        munmap(set->slots, set->capacity * sizeof *set->slots);
}

static int grow(struct tally_set *set, size_t capacity) {
    struct tally_set larger = *set;
    larger.capacity = capacity;
    larger.slots = slots_allocate(capacity);
    if (!larger.slots)
        return -ENOMEM;
    /* A fresh page that is read first is replaced when written, which interrupts every other thread. */
    explicit_bzero(larger.slots, capacity * sizeof *larger.slots);
    for (size_t at = 0; at < set->capacity; at++) {
        struct tally_slot slot = set->slots[at];
        if (slot.count)
            *find_slot(larger.slots, capacity - 1, home_of(slot.bits, slot.owner, capacity - 1), slot.bits,
                       slot.owner) = slot;
    }
    struct tally_set smaller = *set;
    *set = larger;
    tally_set_free(&smaller);
    return 0;
}

/* A set stays sparse while it may grow, since each collision is a mispredicted branch. */
static int make_room(struct tally_set *set, size_t count, uint64_t weight) {
    size_t wanted = set->count + count, capacity = set->capacity ? set->capacity : FIRST_CAPACITY;
    while (wanted * 2 > capacity && (capacity * 2 * sizeof *set->slots <= set->byte_limit || count * 4 > capacity))
        capacity *= 2;
    int status = capacity > set->capacity ? grow(set, capacity) : 0;
    if (status == 0 && (wanted * 8 > capacity * 5 || set->added + weight > UINT32_MAX))
        status = tally_set_spill(set);
    return status;
}

static void add_stride(struct tally_set *set, const struct weighed_value *values, size_t count) {
    struct tally_slot *slots = set->slots;
    size_t mask = set->capacity - 1, fresh = 0;
    uint32_t homes[STRIDE + LOOK_AHEAD];
    for (size_t index = 0; index < count; index++)
        homes[index] = (uint32_t)home_of(word_at(&values[index].value), values[index].owner, mask);
    memset(homes + count, 0, LOOK_AHEAD * sizeof *homes);
    for (size_t index = 0; index < count; index++) {
        __builtin_prefetch(&slots[homes[index + LOOK_AHEAD]], 1);
        uint64_t bits = word_at(&values[index].value);
        struct tally_slot *slot = find_slot(slots, mask, homes[index], bits, values[index].owner);
        fresh += !slot->count;
        *slot = (struct tally_slot){bits, values[index].owner, slot->count + values[index].count};
    }
    set->count += fresh;
}

int tally_set_add(struct tally_set *set, const struct weighed_value *values, size_t count) {
    for (size_t done = 0; done < count; done += STRIDE) {
        size_t stride = count - done < STRIDE ? count - done : STRIDE;
        uint64_t weight = 0;
        for (size_t index = done; index < done + stride; index++)
            weight += values[index].count;
        int status = make_room(set, stride, weight);
        set->added += weight;
        if (status < 0)
            return status;
        add_stride(set, values + done, stride);
    }
    return 0;
}

int tally_set_merge(struct tally_set *set, const struct tally_set *from) {
    int status = 0;
    for (size_t at = 0; at < from->capacity && status == 0; at++) {
        const struct tally_slot *slot = &from->slots[at];
        if (slot->count)
            status = tally_set_add(set, &(struct weighed_value){slot_tally(slot).value, slot->owner, slot->count}, 1);
    }
    return status;
}

/* Moves the used slots to the front, and returns one more than the highest owner. */
static size_t pack_slots(struct tally_set *set) {
    struct tally_slot *out = set->slots;
    uint32_t highest = 0;
    for (size_t at = 0; at < set->capacity; at++) {
        struct tally_slot slot = set->slots[at];
        *out = slot;
        out += slot.count != 0;
        highest = slot.owner > highest ? slot.owner : highest;
    }
    return (size_t)highest + 1;
}

/* `order` lists the slots by owner, and `ends` says where each owner's stop. */
static int write_run(struct tally_set *set, const uint32_t *order, const uint32_t *ends, size_t owners) {
    size_t blocks = 0;
    for (size_t owner = 0, start = 0; owner < owners; start = ends[owner++])
        blocks += (ends[owner] - start + SPILL_BLOCK_LIMIT - 1) / SPILL_BLOCK_LIMIT;
    struct spill_run run;
    spill_begin_run(set->spill, &run, owners, blocks, set->count);
    for (size_t owner = 0, at = 0; owner < owners; owner++)
        while (at < ends[owner]) {
            struct tally tallies[SPILL_BLOCK_LIMIT];
            size_t count = 0;
            for (; at < ends[owner] && count < SPILL_BLOCK_LIMIT; at++) {
                if (at + LOOK_AHEAD < set->count)
                    __builtin_prefetch(&set->slots[order[at + LOOK_AHEAD]]);
                tallies[count++] = slot_tally(&set->slots[order[at]]);
            }
            spill_add_block(&run, (uint32_t)owner, tallies, count);
        }
    return spill_end_run(&run);
}

int tally_set_spill(struct tally_set *set) {
    if (!set->count)
        return 0;
    size_t owners = pack_slots(set);
    uint32_t *order = (uint32_t *)(set->slots + set->count); /* a table is never so full that this does not fit */
    uint32_t *places = calloc(owners + 1, sizeof *places);
    int status = -ENOMEM;
    if (places) {
        for (size_t at = 0; at < set->count; at++)
            places[set->slots[at].owner + 1]++;
        for (size_t owner = 1; owner < owners; owner++)
            places[owner] += places[owner - 1];
        for (size_t at = 0; at < set->count; at++)
            order[places[set->slots[at].owner]++] = (uint32_t)at;
        status = write_run(set, order, places, owners);
    }
    free(places);
    memset(set->slots, 0, set->capacity * sizeof *set->slots);
    set->count = set->added = 0;
    return status;
}

int tally_set_hand_over(const struct tally_set *set, struct series *const *series) {
    int status = 0;
    for (size_t at = 0; at < set->capacity && status == 0; at++) {
        struct tally tally = slot_tally(&set->slots[at]);
        if (tally.count)
            status = distribution_add(&series[set->slots[at].owner]->measures.distribution, tally.value, tally.count);
    }
    return status;
}
