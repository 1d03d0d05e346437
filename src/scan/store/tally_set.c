#include "scan/store/tally_set.h"

#include "os/pages.h"

#include <errno.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 4096,
    LIST_LENGTH = 64 << 10, /* so that a list is still in the cache when it is spilled */
    LEAST_EVIDENCE = 4096,  /* values, before the sketch is believed */
    SAMPLING_BITS = 6,
    LOOK_AHEAD = 16,
    STRIDE = 1024,
};

ALWAYS_INLINE uint64_t hash_value(const struct weighted_value *value) {
    return word_mix(word_at(&value->value) ^ value->owner, 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
}

/* Returns whether the values so far have each come twice, on average. */
static bool sketch_add(struct distinct_sketch *sketch, const struct weighted_value *values, size_t count) {
    enum { SIZE = 8 * sizeof sketch->bits };
    if (sketch->bits_set > SIZE / 4) /* too many bits would stand for two values */
        *sketch = (struct distinct_sketch){0};
    for (size_t index = 0; index < count; index++) {
        uint64_t hash = hash_value(&values[index]), bit = (hash >> 32) % SIZE;
        if (LIKELY(hash >> (64 - SAMPLING_BITS)))
            continue;
        sketch->bits_set += !(sketch->bits[bit / 64] >> bit % 64 & 1);
        sketch->bits[bit / 64] |= 1ULL << bit % 64;
    }
    sketch->values += count;
    return sketch->values >= LEAST_EVIDENCE && 2 * (sketch->bits_set << SAMPLING_BITS) < sketch->values;
}

/* Adds to the slots, which have room. */
static void count_values(struct tally_set *set, const struct weighted_value *values, size_t count) {
    struct weighted_value *slots = set->slots;
    size_t mask = set->capacity - 1, fresh = 0;
    uint32_t homes[STRIDE + LOOK_AHEAD];
    for (size_t index = 0; index < count; index++)
        homes[index] = (uint32_t)(hash_value(&values[index]) >> 32 & mask);
    memset(homes + count, 0, LOOK_AHEAD * sizeof *homes);
    for (const struct weighted_value *value = values; value < values + count; value++) {
        __builtin_prefetch(&slots[homes[value - values + LOOK_AHEAD]], 1);
        size_t at = homes[value - values];
        while (!LIKELY(word_at(&slots[at].value) == word_at(&value->value) && slots[at].owner == value->owner) &&
               slots[at].count)
            at = (at + 1) & mask;
        fresh += !slots[at].count;
        slots[at] = (struct weighted_value){value->value, value->owner, slots[at].count + value->count};
    }
    set->used += fresh;
}

static void move_slots_to_front(struct tally_set *set) {
    struct weighted_value *out = set->slots;
    for (size_t at = 0; at < set->capacity; at++) {
        *out = set->slots[at];
        out += out->count != 0;
    }
}

static int resize(struct tally_set *set, size_t capacity) {
    struct weighted_value *slots = pages_allocate(capacity * sizeof *slots), *old = set->slots;
    if (!slots)
        return -ENOMEM;
    /* A fresh page that is read first is replaced when written, which interrupts every other thread. */
    explicit_bzero(slots, capacity * sizeof *slots);
    move_slots_to_front(set);
    size_t old_size = set->capacity * sizeof *old, count = set->used;
    set->slots = slots;
    set->capacity = capacity;
    set->used = 0;
    for (size_t done = 0; done < count; done += STRIDE)
        count_values(set, old + done, count - done < STRIDE ? count - done : STRIDE);
    pages_free(old, old_size);
    return 0;
}

/* The table stays sparse while it may grow, since each collision is a mispredicted branch. */
static int make_room(struct tally_set *set, size_t count, uint64_t weight) {
    if ((set->used + count) * 2 > set->capacity && 2 * set->capacity * sizeof *set->slots <= set->byte_limit &&
        resize(set, 2 * set->capacity) < 0)
        return -ENOMEM;
    if ((set->used + count) * 8 <= set->capacity * 5 && set->added + weight <= UINT32_MAX)
        return 0;
    size_t capacity = set->capacity;
    bool has_paid = set->used * 2 <= set->added;
    int status = tally_set_spill(set);
    return status == 0 && has_paid ? resize(set, capacity) : status;
}

static int start_hashing(struct tally_set *set) {
    struct weighted_value *listed = set->list.items;
    size_t count = set->list.count;
    memset(&set->list, 0, sizeof set->list);
    int status = resize(set, FIRST_CAPACITY);
    if (status == 0)
        status = tally_set_add(set, listed, count);
    free(listed);
    return status;
}

static int list_values(struct tally_set *set, const struct weighted_value *values, size_t count) {
    if (!ARRAY_RESERVE(&set->list, set->list.count + count))
        return -ENOMEM;
    memcpy(set->list.items + set->list.count, values, count * sizeof *values);
    set->list.count += count;
    if (sketch_add(&set->sketch, values, count))
        return start_hashing(set);
    size_t most = set->byte_limit / sizeof *values, length = most / 8 > LIST_LENGTH ? most / 8 : LIST_LENGTH;
    if (set->list.count + STRIDE <= (length < most ? length : most))
        return 0;
    int status = spill_write(set->spill, set->list.items, set->list.count);
    set->list.count = 0;
    return status;
}

int tally_set_add(struct tally_set *set, const struct weighted_value *values, size_t count) {
    int status = 0;
    for (size_t done = 0; done < count && status == 0; done += STRIDE) {
        size_t stride = count - done < STRIDE ? count - done : STRIDE;
        uint64_t weight = 0;
        for (size_t index = done; set->slots && index < done + stride; index++)
            weight += values[index].count;
        if (set->slots && (status = make_room(set, stride, weight)) < 0)
            break;
        if (set->slots) {
            count_values(set, values + done, stride);
            set->added += weight;
        } else {
            status = list_values(set, values + done, stride);
        }
    }
    return status;
}

size_t tally_set_count(const struct tally_set *set) {
    return set->used + set->list.count;
}

struct weighted_value *tally_set_finish(struct tally_set *set, size_t *count) {
    move_slots_to_front(set);
    *count = tally_set_count(set);
    return set->slots ? set->slots : set->list.items;
}

int tally_set_spill(struct tally_set *set) {
    size_t count;
    const struct weighted_value *values = tally_set_finish(set, &count);
    int status = spill_write(set->spill, values, count);
    tally_set_free(set);
    return status;
}

void tally_set_free(struct tally_set *set) {
    pages_free(set->slots, set->capacity * sizeof *set->slots);
    free(set->list.items);
    memset(&set->list, 0, sizeof set->list);
    memset(&set->sketch, 0, sizeof set->sketch);
    set->slots = NULL;
    set->capacity = set->used = set->added = 0;
}
