#include "scan/store/tally_set.h"

#include "scan/words.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { FIRST_CAPACITY = 256, HUGE_PAGE = 2 << 20, LOOK_AHEAD = 16, STRIDE = 1024, LISTS_BEFORE_RETRY = 64 };

ALWAYS_INLINE size_t home_of(uint64_t bits, uint32_t owner, size_t mask) {
    return (word_mix(bits ^ owner, 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93 >> 32) & mask;
}

ALWAYS_INLINE struct weighed_value *find_slot(struct weighed_value *slots, size_t mask, size_t at, uint64_t bits,
                                              uint32_t owner) {
    while (!LIKELY(word_at(&slots[at].value) == bits && slots[at].owner == owner) && slots[at].count)
        at = (at + 1) & mask;
    return &slots[at];
}

/* Straight from the system, so that a freed table leaves the process, and in huge pages, since use is at random. */
static struct weighed_value *slots_allocate(size_t capacity) {
    size_t size = capacity * sizeof(struct weighed_value);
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
        struct weighed_value slot = set->slots[at];
        if (slot.count)
            *find_slot(larger.slots, capacity - 1, home_of(word_at(&slot.value), slot.owner, capacity - 1),
                       word_at(&slot.value), slot.owner) = slot;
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
    bool grows = capacity > set->capacity;
    int status = grows && set->lists_left ? tally_set_spill(set) : 0; /* a list may hold a value twice */
    if (status == 0 && grows)
        return grow(set, capacity) < 0 ? -ENOMEM : make_room(set, count, weight);
    size_t eighths = set->lists_left ? 1 : 5; /* a short list is still in the cache when it is written */
    if (status == 0 && (wanted * 8 > capacity * eighths || set->added + weight > UINT32_MAX))
        status = tally_set_spill(set);
    return status;
}

static void add_stride(struct tally_set *set, const struct weighed_value *values, size_t count) {
    struct weighed_value *slots = set->slots;
    size_t mask = set->capacity - 1, fresh = 0;
    uint32_t homes[STRIDE + LOOK_AHEAD];
    for (size_t index = 0; index < count; index++)
        homes[index] = (uint32_t)home_of(word_at(&values[index].value), values[index].owner, mask);
    memset(homes + count, 0, LOOK_AHEAD * sizeof *homes);
    for (size_t index = 0; index < count; index++) {
        __builtin_prefetch(&slots[homes[index + LOOK_AHEAD]], 1);
        uint64_t bits = word_at(&values[index].value);
        struct weighed_value *slot = find_slot(slots, mask, homes[index], bits, values[index].owner);
        fresh += !slot->count;
        *slot = (struct weighed_value){values[index].value, values[index].owner, slot->count + values[index].count};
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
        if (set->lists_left) {
            memcpy(set->slots + set->count, values + done, stride * sizeof *values);
            set->count += stride;
        } else {
            add_stride(set, values + done, stride);
        }
    }
    return 0;
}

int tally_set_merge(struct tally_set *set, const struct tally_set *from) {
    int status = 0;
    for (size_t at = 0; at < from->capacity && status == 0; at++)
        if (from->slots[at].count)
            status = tally_set_add(set, &from->slots[at], 1);
    return status;
}

static void move_slots_to_front(struct tally_set *set) {
    struct weighed_value *out = set->slots;
    for (size_t at = 0; at < set->capacity; at++) {
        *out = set->slots[at];
        out += out->count != 0;
    }
}

int tally_set_spill(struct tally_set *set) {
    if (!set->count)
        return 0;
    if (!set->lists_left)
        move_slots_to_front(set);
    /* A table is never so full that its free slots lack the room. */
    int status = spill_write(set->spill, set->slots, set->count, (uint32_t *)(set->slots + set->count));
    size_t used = set->lists_left ? set->count + set->count / 4 + 1 : set->capacity;
    memset(set->slots, 0, used * sizeof *set->slots);
    set->lists_left = set->lists_left ? set->lists_left - 1 : set->count * 2 > set->offered ? LISTS_BEFORE_RETRY : 0;
    set->count = set->added = set->offered = 0;
    return status;
}

int tally_set_hand_over(const struct tally_set *set, struct series *const *series) {
    int status = 0;
    for (size_t at = 0; at < set->capacity && status == 0; at++) {
        struct weighed_value slot = set->slots[at];
        if (slot.count)
            status = distribution_add(&series[slot.owner]->measures.distribution, slot.value, slot.count);
    }
    return status;
}
