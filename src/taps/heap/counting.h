/* Counting a process's allocations, from its first one on. */
#ifndef STINT_TAPS_HEAP_COUNTING_H
#define STINT_TAPS_HEAP_COUNTING_H

#include "os/sampling/registers.h"
#include "record/probe.h"
#include "taps/heap/blocks.h"
#include "taps/heap/peak.h"

/* A child of fork finds zeros here, and so cannot take its parent's blocks for its own. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what threads write is apart from the flag
struct process_state {
    bool is_counting;
    _Alignas(64) struct peak peak;
    _Alignas(64) struct lock threads_lock;
    struct thread_state *threads, *spare_threads;
    struct blocks blocks;
};

/* Never NULL. */
extern struct process_state *process_state;
extern STINT_THREAD_LOCAL_ struct probe_guard counting_guard;

/* Starts if it is time to. False, with the guard left, if the process is not counted. */
bool counting_start(void);

/*
 * The allocator has been found once this returns. If it gives true, the functions below may be called until
 * counting_leave. Until then, whatever the allocator or this module allocates is not counted.
 */
FAST_PATH bool counting_enter(void) {
    return probe_guard_enter(&counting_guard, __builtin_dwarf_cfa()) &&
           (!UNLIKELY(!LOAD(LOAD(process_state)->is_counting)) || counting_start());
}

FAST_PATH void counting_leave(void) {
    probe_guard_leave(&counting_guard);
}

/* These keep errno. `entry` has the registers of the function that the program called, which has not returned. */
void counting_add(const void *address, size_t size, const struct registers *entry);
/* Takes a block that has been removed from the process's blocks, or none. */
void counting_subtract(struct block block);

#endif
