/* The allocator that the program would have called without this module. */
#ifndef STINT_TAPS_HEAP_ALLOCATOR_H
#define STINT_TAPS_HEAP_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * C++'s operators, by their names in the Itanium ABI: of objects and of arrays, with and without an alignment, a size
 * and std::nothrow. NEW also says whether its second argument is an alignment.
 */
// clang-format off
#define OPERATORS(NEW, DELETE) \
    NEW(_Znwm, false) NEW(_ZnwmRKSt9nothrow_t, false) \
    NEW(_Znam, false) NEW(_ZnamRKSt9nothrow_t, false) \
    NEW(_ZnwmSt11align_val_t, true) NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, true) \
    NEW(_ZnamSt11align_val_t, true) NEW(_ZnamSt11align_val_tRKSt9nothrow_t, true) \
    DELETE(_ZdlPv) DELETE(_ZdlPvm) DELETE(_ZdlPvRKSt9nothrow_t) \
    DELETE(_ZdaPv) DELETE(_ZdaPvm) DELETE(_ZdaPvRKSt9nothrow_t) \
    DELETE(_ZdlPvSt11align_val_t) DELETE(_ZdlPvmSt11align_val_t) DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    DELETE(_ZdaPvSt11align_val_t) DELETE(_ZdaPvmSt11align_val_t) DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t)
// clang-format on

#define OPERATOR_NUMBER(name, ...) OPERATOR##name,
enum operator_number { OPERATORS(OPERATOR_NUMBER, OPERATOR_NUMBER) OPERATOR_COUNT };

/* Their arguments are at most three words, and one that has fewer does not look at the rest. */
typedef void *new_operator(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_operator(void *block, uintptr_t second, uintptr_t third);

struct allocator {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void (*free)(void *block);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*valloc)(size_t size);
    void *(*pvalloc)(size_t size);
    void *operators[OPERATOR_COUNT]; /* NULL where no library had it at the start */
};

extern struct allocator allocator;

/* Fills it, at the first call. It keeps errno. */
void allocator_find(void);

#endif
