/* One thread's numbering of the names that it has met, so that a sample carries a number in place of text. */
#ifndef STINT_SCAN_KEYS_H
#define STINT_SCAN_KEYS_H

#include "base/hash.h"
#include "base/memory.h"
#include "scan/span.h"
#include "scan/words.h"

enum { KEY_PREFIX_SIZE = 32 };

#define NO_KEY UINT32_MAX

struct key {
    uint64_t prefix[KEY_PREFIX_SIZE / 8]; /* the first bytes, and then zeros */
    uint32_t length, tag;
    const char *long_text; /* all of it, where the prefix is not */
};

struct key_table {
    uint32_t *slots; /* NO_KEY where free */
    size_t mask;
    ARRAY(struct key) keys;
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

extern const uint8_t key_masks[2 * KEY_PREFIX_SIZE];

/* Reads KEY_PREFIX_SIZE bytes however short the text is, so that its length decides no branch. */
ALWAYS_INLINE struct key key_of(struct span text, uint32_t tag) {
    const uint8_t *mask = key_masks + KEY_PREFIX_SIZE - (text.length < KEY_PREFIX_SIZE ? text.length : KEY_PREFIX_SIZE);
    return (struct key){{word_at(text.bytes) & word_at(mask), word_at(text.bytes + 8) & word_at(mask + 8),
                         word_at(text.bytes + 16) & word_at(mask + 16), word_at(text.bytes + 24) & word_at(mask + 24)},
                        (uint32_t)text.length,
                        tag,
                        text.bytes};
}

ALWAYS_INLINE uint64_t key_hash(const struct key *key) {
    uint64_t hash = word_mix(key->prefix[0] ^ 0x9e3779b97f4a7c15, key->prefix[1] ^ 0xd6e8feb86659fd93 ^ key->tag) ^
                    word_mix(key->prefix[2] ^ 0xbf58476d1ce4e5b9, key->prefix[3] ^ 0x94d049bb133111eb);
    if (!LIKELY(key->length <= KEY_PREFIX_SIZE))
        hash ^= hash_bytes(key->long_text + KEY_PREFIX_SIZE, key->length - KEY_PREFIX_SIZE);
    return hash ^ hash >> 32;
}

/* NO_KEY if it is not there. As for key_of, the bytes after a short text must be readable. */
ALWAYS_INLINE uint32_t key_find(const struct key_table *table, struct span text, uint32_t tag) {
    struct key wanted = key_of(text, tag);
    for (size_t at = key_hash(&wanted);; at++) {
        uint32_t number = table->slots[at & table->mask];
        if (!LIKELY(number != NO_KEY))
            return NO_KEY;
        const struct key *key = &table->keys.items[number];
        uint64_t difference = (key->prefix[0] ^ wanted.prefix[0]) | (key->prefix[1] ^ wanted.prefix[1]) |
                              (key->prefix[2] ^ wanted.prefix[2]) | (key->prefix[3] ^ wanted.prefix[3]) |
                              (key->length ^ wanted.length) | (key->tag ^ tag);
        if (LIKELY(!difference) &&
            (LIKELY(text.length <= KEY_PREFIX_SIZE) || memcmp(key->long_text, text.bytes, text.length) == 0))
            return number;
    }
}

#endif
