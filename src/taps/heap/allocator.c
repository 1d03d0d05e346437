#include "taps/heap/allocator.h"

#include "os/loader/exports.h"
#include "os/loader/stand_in.h"

#include <errno.h>

struct allocator allocator;

#define OPERATOR_NAME(name, ...) #name,

static void *find_next(const char *name) {
    return stand_in_follows_libc() ? NULL : stand_in_real_dlsym()(RTLD_NEXT, name);
}

/*
 * A program in C may load one C++ library after another, each with operators of its own. Only the loader knows which
 * belong to whom, so they are left to it. Those call malloc in the end.
 */
static void find_operators(void) {
    static const char *const names[] = {OPERATORS(OPERATOR_NAME, OPERATOR_NAME)};
    const char *missing[OPERATOR_COUNT];
    size_t missing_count = 0;
    for (size_t i = 0; i < OPERATOR_COUNT; i++) {
        allocator.operators[i] = i == 0 || allocator.operators[0] ? find_next(names[i]) : NULL;
        if (!allocator.operators[i])
            missing[missing_count++] = names[i];
    }
    exports_withdraw(missing, missing_count);
}

#define FIND(name) (allocator.name = (__typeof__(allocator.name))find_next(#name))

/* A lookup allocates only if it fails, and the next one then takes back its message. */
void allocator_find(void) {
    if (allocator.malloc)
        return;
    int saved_errno = errno;
    FIND(free), FIND(calloc), FIND(realloc), FIND(malloc);
    find_operators();
    FIND(aligned_alloc), FIND(memalign), FIND(posix_memalign), FIND(valloc), FIND(pvalloc);
    errno = saved_errno;
}
