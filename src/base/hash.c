#include "base/hash.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

uint64_t hash_combine(uint64_t hash, uint64_t word) {
    unsigned __int128 product = (unsigned __int128)((hash * 0xd6e8feb86659fd93) ^ word) * 0x9e3779b97f4a7c15;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static uint64_t hash_load(const unsigned char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* Overlapping loads cover any length without a loop over bytes. */
uint64_t hash_bytes(const void *bytes, size_t length) {
    const unsigned char *start = bytes;
    uint64_t hash = length + 1;
    if (length >= 8) {
        for (size_t offset = 0; offset + 8 < length; offset += 8)
            hash = hash_combine(hash, hash_load(start + offset, 8));
        return hash_combine(hash, hash_load(start + length - 8, 8));
    }
    if (length >= 4)
        return hash_combine(hash, hash_load(start, 4) << 32 | hash_load(start + length - 4, 4));
    if (length > 0)
        return hash_combine(hash, (uint64_t)start[0] << 16 | (uint64_t)start[length / 2] << 8 | start[length - 1]);
    return hash;
}

bool hash_is_key(const void *item, const void *key) {
    return item == key;
}

void *hash_set_find(const struct hash_set *set, uint64_t hash, hash_matches *matches, const void *key) {
    if (set->count == 0)
        return NULL;
    size_t mask = set->capacity - 1;
    for (size_t index = hash & mask; set->slots[index].item; index = (index + 1) & mask)
        if (set->slots[index].hash == hash && matches(set->slots[index].item, key))
            return set->slots[index].item;
    return NULL;
}

static void hash_place(struct hash_slot *slots, size_t capacity, struct hash_slot slot) {
    size_t index = slot.hash & (capacity - 1);
    while (slots[index].item)
        index = (index + 1) & (capacity - 1);
    slots[index] = slot;
}

int hash_set_add(struct hash_set *set, uint64_t hash, void *item) {
    if (set->count >= set->capacity / 8 * 5) {
        size_t capacity = set->capacity ? 2 * set->capacity : 16;
        struct hash_slot *slots = memory_allocate_large(capacity, sizeof *slots);
        if (!slots)
            return -ENOMEM;
        for (size_t index = 0; index < set->capacity; index++)
            if (set->slots[index].item)
                hash_place(slots, capacity, set->slots[index]);
        free(set->slots);
        set->slots = slots;
        set->capacity = capacity;
    }
    hash_place(set->slots, set->capacity, (struct hash_slot){hash, item});
    set->count++;
    return 0;
}

void hash_set_free(struct hash_set *set) {
    free(set->slots);
    *set = (struct hash_set){0};
}
