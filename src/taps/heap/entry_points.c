/* The allocator's functions. What counts as one allocation, and of what size, is as Valgrind has it. */
#include "taps/heap/allocator.h"
#include "taps/heap/counting.h"

#include <malloc.h>
#include <stdlib.h>

/*
 * A call of operator new that is under way. The C++ library's calls malloc, which then counts for it. That of an
 * allocator such as jemalloc does not, and is counted when it returns. It may throw, so no guard can be held meanwhile.
 */
static STINT_THREAD_LOCAL_ struct {
    bool is_open;
    size_t size, padding; /* the second is how much more it may ask malloc for */
    struct registers entry;
} request;

FAST_PATH void count(const void *block, size_t size) {
    struct registers own, *entry = &own;
    if (request.is_open) {
        request.is_open = false;
        size = size - request.size <= request.padding ? request.size : size;
        entry = &request.entry;
    } else {
        registers_capture(&own);
    }
    if (block)
        counting_add(block, size, entry);
}

/* The body of a function that gives a new block of that size, or NULL. */
#define ALLOCATE(call, size)            \
    bool is_counted = counting_enter(); \
    void *block = allocator.call;       \
    if (is_counted) {                   \
        count(block, size);             \
        counting_leave();               \
    }                                   \
    return block

/* It comes first, since another thread may get the address as soon as it is free. */
static void forget(const void *block) {
    counting_subtract(blocks_remove(&process_state->blocks, block));
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones

TAP_EXPORT void *malloc(size_t size) {
    ALLOCATE(malloc(size), size);
}

TAP_EXPORT void *calloc(size_t items, size_t size) {
    ALLOCATE(calloc(items, size), items * size);
}

TAP_EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    ALLOCATE(aligned_alloc(alignment, size), size);
}

TAP_EXPORT void *memalign(size_t alignment, size_t size) {
    ALLOCATE(memalign(alignment, size), size);
}

TAP_EXPORT void *valloc(size_t size) {
    ALLOCATE(valloc(size), size);
}

TAP_EXPORT void *pvalloc(size_t size) {
    ALLOCATE(pvalloc(size), size);
}

TAP_EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
    bool is_counted = counting_enter();
    int failure = allocator.posix_memalign(block, alignment, size);
    if (is_counted) {
        count(failure ? NULL : *block, size);
        counting_leave();
    }
    return failure;
}

/* The old block ends and a new one begins, also at the same address. With a size of 0, NULL says that it was freed. */
TAP_EXPORT void *realloc(void *old, size_t size) {
    if (!counting_enter())
        return allocator.realloc(old, size);
    struct block before = old ? blocks_remove(&process_state->blocks, old) : (struct block){0};
    void *block = allocator.realloc(old, size);
    if (block || size == 0)
        counting_subtract(before);
    else if (before.site && !blocks_add(&process_state->blocks, old, &before))
        probe_count_drop();
    count(block, size);
    counting_leave();
    return block;
}

TAP_EXPORT void free(void *block) {
    if (!block)
        return;
    bool is_counted = counting_enter();
    if (is_counted)
        forget(block);
    allocator.free(block);
    if (is_counted)
        counting_leave();
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* One operator may call another, and then the outer one has made the request. */
FAST_PATH void *call_new(enum operator_number number, bool is_aligned, size_t size, uintptr_t second, uintptr_t third) {
    bool is_counted = counting_enter();
    if (is_counted && !request.is_open) {
        request.is_open = true;
        request.size = size;
        request.padding = is_aligned ? second : size == 0;
        registers_capture(&request.entry);
    }
    if (is_counted)
        counting_leave();
    void *block = ((new_operator *)allocator.operators[number])(size, second, third);
    if (is_counted && request.is_open && counting_enter()) {
        request.is_open = false;
        if (block)
            counting_add(block, request.size, &request.entry);
        counting_leave();
    }
    return block;
}

/* If it goes on to call free, that finds no block. */
static void call_delete(enum operator_number number, void *block, uintptr_t second, uintptr_t third) {
    if (counting_enter()) {
        forget(block);
        counting_leave();
    }
    ((delete_operator *)allocator.operators[number])(block, second, third);
}

// NOLINTBEGIN(bugprone-macro-parentheses): they define functions
#define DEFINE_NEW(name, is_aligned)                                        \
    TAP_EXPORT void *name(size_t size, uintptr_t second, uintptr_t third) { \
        return call_new(OPERATOR##name, is_aligned, size, second, third);   \
    }
#define DEFINE_DELETE(name)                                                \
    TAP_EXPORT void name(void *block, uintptr_t second, uintptr_t third) { \
        call_delete(OPERATOR##name, block, second, third);                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): they are the ABI's names
OPERATORS(DEFINE_NEW, DEFINE_DELETE)
