#include "base/memory.h"

#include "os/huge_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { POOL_FIRST_BLOCK = 2048, POOL_LARGEST_BLOCK = 16 << 20 };

void *memory_allocate_large(size_t count, size_t size) {
    char *bytes = calloc(count, size);
    if (bytes)
        huge_pages_request(bytes, count * size);
    return bytes;
}

struct pool_block {
    struct pool_block *previous;
    size_t size;
    max_align_t bytes[];
};

/* Blocks double, so that a small pool stays small and a large one makes few calls. */
static bool pool_grow(struct pool *pool, size_t wanted) {
    size_t size = pool->blocks ? 2 * pool->blocks->size : POOL_FIRST_BLOCK;
    if (size > POOL_LARGEST_BLOCK)
        size = POOL_LARGEST_BLOCK;
    if (size < wanted)
        size = wanted;
    struct pool_block *block = size < SIZE_MAX / 2 ? memory_allocate_large(1, sizeof *block + size) : NULL;
    if (!block)
        return false;
    block->previous = pool->blocks;
    block->size = size;
    *pool = (struct pool){block, (char *)block->bytes, (char *)block->bytes + size};
    return true;
}

void *pool_allocate(struct pool *pool, size_t size) {
    size_t mask = _Alignof(max_align_t) - 1;
    size_t rounded = (size + mask) & ~mask;
    if (rounded < size || ((!pool->next || rounded > (size_t)(pool->end - pool->next)) && !pool_grow(pool, rounded)))
        return NULL;
    pool->next += rounded;
    return pool->next - rounded;
}

char *pool_copy_text(struct pool *pool, const char *bytes, size_t length) {
    char *copy = pool_allocate(pool, length + 1);
    if (copy && length > 0)
        memcpy(copy, bytes, length);
    return copy;
}

void pool_free(struct pool *pool) {
    for (struct pool_block *block = pool->blocks, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *pool = (struct pool){0};
}

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size) {
    size_t count = wanted > 2 * *capacity ? wanted : 2 * *capacity, size;
    if (__builtin_mul_overflow(count, item_size, &size))
        return false;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = count;
    return true;
}

bool array_clear_to(void *items, size_t *count, size_t wanted, size_t item_size) {
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}

void array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *)) {
    size_t ordered = 1;
    for (const char *item = items; ordered < count && compare(item, item + item_size) <= 0; item += item_size)
        ordered++;
    if (ordered < count)
        qsort(items, count, item_size, compare);
}
