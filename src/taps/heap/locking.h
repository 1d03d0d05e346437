/* Locks that cost nothing until the program starts a thread, as glibc's own allocator has them. */
#ifndef STINT_TAPS_HEAP_LOCKING_H
#define STINT_TAPS_HEAP_LOCKING_H

#include "os/guards.h"
#include "os/loader/newer_system.h"

static inline bool is_threaded(void) {
    return !__libc_single_threaded;
}

static inline void take_if_threaded(struct lock *lock) {
    if (is_threaded())
        lock_take(lock);
}

static inline void release_if_threaded(struct lock *lock) {
    if (is_threaded())
        lock_release(lock);
}

#endif
