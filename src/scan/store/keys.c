#include "scan/store/keys.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 1024, CACHED_CAPACITY = 32 << 10 };

const uint8_t key_masks[2 * KEY_PREFIX_SIZE] = {[0 ... KEY_PREFIX_SIZE - 1] = 0xff};

static void place(struct key_table *table, size_t number) {
    size_t at = key_hash(&table->keys[number]);
    while (table->slots[at & table->mask] != NO_KEY)
        at++;
    table->slots[at & table->mask] = (uint32_t)number;
}

/*
 * Each collision is a mispredicted branch, so a table that fits in the cache anyway is kept very sparse. The slots
 * follow the keys in one allocation, so that a large table has huge pages for both.
 */
static bool resize(struct key_table *table, size_t capacity) {
    size_t limit = capacity / (capacity <= CACHED_CAPACITY ? 32 : 4);
    struct key *keys = memory_allocate_large(1, limit * sizeof *keys + capacity * sizeof *table->slots);
    if (!keys)
        return false;
    if (table->count)
        memcpy(keys, table->keys, table->count * sizeof *keys);
    free(table->keys);
    table->keys = keys;
    table->limit = limit;
    table->slots = memset(keys + limit, 0xff, capacity * sizeof *table->slots);
    table->mask = capacity - 1;
    for (size_t number = 0; number < table->count; number++)
        place(table, number);
    return true;
}

bool key_table_clear(struct key_table *table) {
    table->count = 0;
    pool_free(&table->pool);
    table->pool = (struct pool){0};
    return resize(table, FIRST_CAPACITY);
}

void key_table_free(struct key_table *table) {
    free(table->keys);
    pool_free(&table->pool);
}

void key_prefetch(const struct key_table *table, const uint32_t *const *slots, size_t count) {
    for (size_t index = 0; index < count; index++)
        for (size_t step = 0; step < 2; step++) { /* a collision that misses the cache costs more than ten lookups */
            uint32_t number = table->slots[((size_t)(slots[index] - table->slots) + step) & table->mask];
            const struct key *key = &table->keys[number & -(uint32_t)(number != NO_KEY)];
            __builtin_prefetch(key);
            __builtin_prefetch(&key->tag);
        }
}

uint32_t key_add(struct key_table *table, struct span text, uint32_t tag) {
    size_t number = table->count;
    struct key key = key_of(text, tag);
    bool is_long = text.length > KEY_PREFIX_SIZE;
    key.long_text = is_long ? pool_copy_text(&table->pool, text.bytes, text.length) : NULL;
    if ((is_long && !key.long_text) || (number == table->limit && !resize(table, 2 * (table->mask + 1))))
        return NO_KEY;
    table->keys[table->count++] = key;
    place(table, number);
    return (uint32_t)number;
}
