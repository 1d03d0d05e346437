/* A set of pointers, found by hash. The caller owns the items and says what makes two equal. */
#ifndef STINT_BASE_HASH_H
#define STINT_BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t length);
uint64_t hash_combine(uint64_t hash, uint64_t word);

static inline uint64_t hash_pointer(const void *pointer) {
    return hash_combine(0, (uintptr_t)pointer);
}

struct hash_slot {
    uint64_t hash;
    void *item; /* NULL in a free slot */
};

/* All zeros is an empty set. */
struct hash_set {
    struct hash_slot *slots;
    size_t count, capacity;
};

typedef bool hash_matches(const void *item, const void *key);
/* For a set whose items are their own keys. */
bool hash_is_key(const void *item, const void *key);

void *hash_set_find(const struct hash_set *set, uint64_t hash, hash_matches *matches, const void *key);
/* Adds an item that is not there yet. Returns 0 or -ENOMEM. */
int hash_set_add(struct hash_set *set, uint64_t hash, void *item);
void hash_set_free(struct hash_set *set);

#endif
