/* One thread's numbering of the names that it has met, so that a sample carries a number in place of text. */
#ifndef STINT_SCAN_STORE_KEYS_H
#define STINT_SCAN_STORE_KEYS_H

#include "base/memory.h"
#include "scan/span.h"
#include "scan/words.h"

enum { KEY_PREFIX_SIZE = 32 };

#define NO_KEY UINT32_MAX

/* Every CPU that we build for has vectors of 16 bytes. */
typedef uint64_t key_half __attribute__((vector_size(16)));
typedef uint16_t key_shorts __attribute__((vector_size(16)));

struct key {
    key_half prefix[2];    /* the first bytes, and then zeros */
    uint32_t tag, length;  /* compared as one word */
    const char *long_text; /* all of it, where the prefix is not */
};

struct key_table {
    uint32_t *slots; /* NO_KEY where free */
    size_t mask;
    struct key *keys;
    size_t count, limit;
    struct pool pool;
};

/* Readies a table that is all zeros or in use. False when memory is short. */
bool key_table_clear(struct key_table *table);
void key_table_free(struct key_table *table);

/* Adds one that is not there. NO_KEY when memory is short. */
uint32_t key_add(struct key_table *table, struct span text, uint32_t tag);

static inline struct span key_text(const struct key *key) {
    return (struct span){key->length > KEY_PREFIX_SIZE ? key->long_text : (const char *)key->prefix, key->length};
}

extern const uint8_t key_masks[2 * KEY_PREFIX_SIZE] __attribute__((visibility("hidden")));

ALWAYS_INLINE key_half key_half_at(const void *bytes) {
    key_half half;
    memcpy(&half, bytes, sizeof half);
    return half;
}

/* Reads KEY_PREFIX_SIZE bytes however short the text is, so that its length decides no branch. */
ALWAYS_INLINE struct key key_of(struct span text, uint32_t tag) {
    const uint8_t *mask = key_masks + KEY_PREFIX_SIZE - (text.length < KEY_PREFIX_SIZE ? text.length : KEY_PREFIX_SIZE);
    return (struct key){
        {key_half_at(text.bytes) & key_half_at(mask), key_half_at(text.bytes + 16) & key_half_at(mask + 16)},
        tag,
        (uint32_t)text.length,
        text.bytes};
}

/* After its prefix, a long text is taken in pieces of the same size, of which the last overlaps the one before. */
ALWAYS_INLINE size_t key_next_piece(size_t at, size_t length) {
    return at + 2 * KEY_PREFIX_SIZE < length ? at + KEY_PREFIX_SIZE : length - KEY_PREFIX_SIZE;
}

ALWAYS_INLINE uint64_t key_hash_piece(key_half first, key_half second, uint64_t seed) {
    key_half folded =
        first ^ (key_half)((key_shorts)second * 0x9e37) ^ (key_half) { 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93 };
    return word_mix(folded[0], folded[1] + seed);
}

ALWAYS_INLINE uint64_t key_hash(const struct key *key) {
    uint64_t hash = key_hash_piece(key->prefix[0], key->prefix[1], key->tag);
    for (size_t at = 0; at + KEY_PREFIX_SIZE < key->length;) {
        at = key_next_piece(at, key->length);
        hash += key_hash_piece(key_half_at(key->long_text + at), key_half_at(key->long_text + at + 16), at << 40);
    }
    return hash;
}

ALWAYS_INLINE bool key_equal(const struct key *key, const struct key *wanted) {
    if (!LIKELY(word_at(&key->tag) == word_at(&wanted->tag)))
        return false;
    key_half difference = (key->prefix[0] ^ wanted->prefix[0]) | (key->prefix[1] ^ wanted->prefix[1]);
    for (size_t at = 0; at + KEY_PREFIX_SIZE < wanted->length;) {
        at = key_next_piece(at, wanted->length);
        difference |= (key_half_at(key->long_text + at) ^ key_half_at(wanted->long_text + at)) |
                      (key_half_at(key->long_text + at + 16) ^ key_half_at(wanted->long_text + at + 16));
    }
    return LIKELY(!(difference[0] | difference[1]));
}

/* A table that is too large for the cache is quicker if the slots of many texts are fetched first, and then their keys.
 */
static inline bool key_table_is_large(const struct key_table *table) {
    return table->count > 4096;
}

/* Returns the text's slot, for key_prefetch. */
ALWAYS_INLINE const uint32_t *key_prefetch_slot(const struct key_table *table, struct span text, uint32_t tag) {
    struct key wanted = key_of(text, tag);
    const uint32_t *slot = &table->slots[key_hash(&wanted) & table->mask];
    __builtin_prefetch(slot);
    return slot;
}

void key_prefetch(const struct key_table *table, const uint32_t *const *slots, size_t count);

/* NO_KEY if it is not there. As for key_of, the bytes after a short text must be readable. */
ALWAYS_INLINE uint32_t key_find(const struct key_table *table, struct span text, uint32_t tag) {
    struct key wanted = key_of(text, tag);
    for (size_t at = key_hash(&wanted);; at++) {
        uint32_t number = table->slots[at & table->mask];
        if (!LIKELY(number != NO_KEY) || key_equal(&table->keys[number], &wanted))
            return number;
    }
}

#endif
