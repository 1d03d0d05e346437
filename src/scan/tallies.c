#include "scan/tallies.h"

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
        return calloc(1, size);
    void *slots = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED)
        return NULL;
    madvise(slots, size, MADV_HUGEPAGE);
    return slots;
}

void tally_table_free(struct tally_table *table) {
    if (table->capacity * sizeof *table->slots < HUGE_PAGE)
        free(table->slots);
    else
        munmap(table->slots, table->capacity * sizeof *table->slots);
    *table = (struct tally_table){.spill = table->spill, .byte_limit = table->byte_limit};
}

static int grow(struct tally_table *table, size_t capacity) {
    struct tally_table larger = *table;
    larger.capacity = capacity;
    larger.slots = slots_allocate(capacity);
    if (!larger.slots)
        return -ENOMEM;
    for (const struct tally_slot *slot = table->slots; slot != table->slots + table->capacity; slot++)
        if (slot->count)
            *find_slot(larger.slots, capacity - 1, home_of(slot->bits, slot->owner, capacity - 1), slot->bits,
                       slot->owner) = *slot;
    tally_table_free(table);
    *table = larger;
    return 0;
}

/* A table stays sparse while it may grow, since each collision is a mispredicted branch. */
static int make_room(struct tally_table *table, size_t count) {
    size_t wanted = table->count + count, capacity = table->capacity ? table->capacity : FIRST_CAPACITY;
    while (wanted * 4 > capacity && (capacity * 2 * sizeof *table->slots <= table->byte_limit || count * 4 > capacity))
        capacity *= 2;
    int status = capacity > table->capacity ? grow(table, capacity) : 0;
    if (status == 0 && (wanted * 8 > capacity * 5 || table->added + count > UINT32_MAX))
        status = tally_table_spill(table);
    return status;
}

static void add_stride(struct tally_table *table, const struct reading *readings, size_t count) {
    struct tally_slot *slots = table->slots;
    size_t mask = table->capacity - 1, fresh = 0;
    uint32_t homes[STRIDE + LOOK_AHEAD];
    for (size_t index = 0; index < count; index++)
        homes[index] = (uint32_t)home_of(word_at(&readings[index].value), readings[index].owner, mask);
    memset(homes + count, 0, LOOK_AHEAD * sizeof *homes);
    for (size_t index = 0; index < count; index++) {
        __builtin_prefetch(&slots[homes[index + LOOK_AHEAD]], 1);
        uint64_t bits = word_at(&readings[index].value);
        struct tally_slot *slot = find_slot(slots, mask, homes[index], bits, readings[index].owner);
        fresh += !slot->count;
        *slot = (struct tally_slot){bits, readings[index].owner, slot->count + 1};
    }
    table->count += fresh;
    table->added += count;
}

int tally_table_add(struct tally_table *table, const struct reading *readings, size_t count) {
    for (size_t done = 0; done < count; done += STRIDE) {
        size_t stride = count - done < STRIDE ? count - done : STRIDE;
        int status = make_room(table, stride);
        if (status < 0)
            return status;
        add_stride(table, readings + done, stride);
    }
    return 0;
}

/* Moves the used slots to the front, and returns one more than the highest owner. */
static size_t pack_slots(struct tally_table *table) {
    struct tally_slot *out = table->slots;
    uint32_t highest = 0;
    for (size_t at = 0; at < table->capacity; at++) {
        struct tally_slot slot = table->slots[at];
        *out = slot;
        out += slot.count != 0;
        highest = slot.owner > highest ? slot.owner : highest;
    }
    return (size_t)highest + 1;
}

/* `order` lists the slots by owner, and `ends` says where each owner's stop. */
static int write_run(struct tally_table *table, const uint32_t *order, const uint32_t *ends, size_t owners) {
    size_t blocks = 0;
    for (size_t owner = 0, start = 0; owner < owners; start = ends[owner++])
        blocks += (ends[owner] - start + SPILL_BLOCK_LIMIT - 1) / SPILL_BLOCK_LIMIT;
    struct spill_run run;
    spill_begin_run(table->spill, &run, owners, blocks, table->count);
    for (size_t owner = 0, at = 0; owner < owners; owner++)
        while (at < ends[owner]) {
            struct tally tallies[SPILL_BLOCK_LIMIT];
            size_t count = 0;
            for (; at < ends[owner] && count < SPILL_BLOCK_LIMIT; at++)
                tallies[count++] = slot_tally(&table->slots[order[at]]);
            spill_add_block(&run, (uint32_t)owner, tallies, count);
        }
    return spill_end_run(&run);
}

int tally_table_spill(struct tally_table *table) {
    if (!table->count)
        return 0;
    size_t owners = pack_slots(table);
    uint32_t *order = (uint32_t *)(table->slots + table->count); /* a table is never so full that this does not fit */
    uint32_t *places = calloc(owners + 1, sizeof *places);
    int status = -ENOMEM;
    if (places) {
        for (size_t at = 0; at < table->count; at++)
            places[table->slots[at].owner + 1]++;
        for (size_t owner = 1; owner < owners; owner++)
            places[owner] += places[owner - 1];
        for (size_t at = 0; at < table->count; at++)
            order[places[table->slots[at].owner]++] = (uint32_t)at;
        status = write_run(table, order, places, owners);
    }
    free(places);
    memset(table->slots, 0, table->capacity * sizeof *table->slots);
    table->count = table->added = 0;
    return status;
}

int tally_table_hand_over(const struct tally_table *table, struct series *const *series) {
    int status = 0;
    for (size_t at = 0; at < table->capacity && status == 0; at++) {
        struct tally tally = slot_tally(&table->slots[at]);
        if (tally.count)
            status = distribution_add(&series[table->slots[at].owner]->measures.distribution, tally.value, tally.count);
    }
    return status;
}
