/* Allocation that reports failure: nothing here exits. */
#ifndef STINT_BASE_MEMORY_H
#define STINT_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* calloc, for what may be large and will be filled. Huge pages save it most of its page faults and TLB misses. */
void *memory_allocate_large(size_t count, size_t size);

/* Many small allocations that are freed together. All zeros is an empty pool. */
struct pool {
    struct pool_block *blocks;
    char *next, *end;
};

/* Zeroed and aligned for any type; NULL when memory is short. */
void *pool_allocate(struct pool *pool, size_t size);
/* A copy with a final NUL. */
char *pool_copy_text(struct pool *pool, const char *bytes, size_t length);
void pool_free(struct pool *pool);

/* A growing array. All zeros is an empty one; release it with free(array.items). */
#define ARRAY(type)              \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

/* Each gives false, and leaves the array as it was, when memory is short. */
#define ARRAY_RESERVE(array, wanted) \
    ((wanted) <= (array)->capacity || array_grow(&(array)->items, &(array)->capacity, (wanted), sizeof *(array)->items))
#define ARRAY_PUSH(array, ...) \
    (ARRAY_RESERVE(array, (array)->count + 1) && ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))
/* Adds items of all zeros until there are at least so many. */
#define ARRAY_EXTEND(array, wanted)                                                                                 \
    ((wanted) <= (array)->count || (ARRAY_RESERVE(array, wanted) && array_clear_to((array)->items, &(array)->count, \
                                                                                   (wanted), sizeof *(array)->items)))

/* What a comparison function returns for two numbers. */
static inline int order_of(uint64_t left, uint64_t right) {
    return (left > right) - (left < right);
}

/* qsort, but in one pass where the items are in order already, as they often are. */
void array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size);
bool array_clear_to(void *items, size_t *count, size_t wanted, size_t item_size);

#endif
