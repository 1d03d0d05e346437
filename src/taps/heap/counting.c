#include "taps/heap/counting.h"

#include "base/allocation_counter.h"
#include "os/loader/exports.h"
#include "os/loader/imports.h"
#include "os/loader/stand_in.h"
#include "os/resident.h"
#include "os/sampling/own_process.h"
#include "os/sampling/unshared_pages.h"
#include "taps/heap/allocator.h"
#include "unwind/memo.h"
#include "unwind/own_stack.h"

#include <stdlib.h>

/*
 * It comes straight from the system, and only the pages that are used cost memory. It is never freed, since others may
 * call in its credit. The next thread takes it over instead, with all that its unwinder has learnt.
 */
struct thread_state {
    struct own_stack stack;
    struct memo memo;
    struct credit credit;
    uint64_t allocations;
    struct thread_state *next, *next_spare;
    struct trail trail;
    uint32_t nodes[FRAME_LIMIT + 1];
};

static struct process_state uncounted_process;
struct process_state *process_state = &uncounted_process;
STINT_THREAD_LOCAL_ struct probe_guard counting_guard;

static pthread_key_t thread_key;
static bool is_constructed, is_confined, has_own_allocator;
static STINT_THREAD_LOCAL_ struct thread_state *own_state;
static STINT_THREAD_LOCAL_ bool has_ended;
static STINT_THREAD_LOCAL_ uintptr_t stack_top; /* after fork the thread is the first one, but has the stack it had */

static uint32_t number_module(const char *path) {
    return probe_stack_module(path, true);
}

static struct thread_state *take_spare_state(void) {
    lock_take(&process_state->threads_lock);
    struct thread_state *state = process_state->spare_threads;
    if (state) {
        process_state->spare_threads = state->next_spare;
    } else if ((state = pages_allocate_unshared(sizeof *state))) {
        state->next = process_state->threads;
        STORE(process_state->threads, state);
        probe_heap_add_overhead(sizeof state->stack.unwinder);
    }
    lock_release(&process_state->threads_lock);
    return state;
}

SLOW_PATH void give_back_state(struct thread_state *state) {
    lock_take(&process_state->threads_lock);
    state->next_spare = process_state->spare_threads;
    process_state->spare_threads = state;
    lock_release(&process_state->threads_lock);
}

/*
 * A thread whose destructor has run only borrows one, for a single call. One that began to count after its last
 * destructor leaves its key to the next thread on that stack.
 */
SLOW_PATH struct thread_state *take_state(void) {
    int saved_errno = errno;
    struct thread_state *state = has_ended ? NULL : pthread_getspecific(thread_key);
    if (state || (state = take_spare_state())) {
        stack_top = stack_top ? stack_top : own_stack_top();
        own_stack_prepare(&state->stack, stack_top, number_module);
        state->trail.count = 0;
        memo_forget(&state->memo);
        if (!has_ended && pthread_setspecific(thread_key, state) == 0)
            own_state = state;
    }
    errno = saved_errno;
    return state;
}

static void end_thread(void *state) {
    has_ended = true;
    own_state = NULL;
    give_back_state(state);
}

static void subtract(struct thread_state *state, struct block block) {
    if (block.site)
        probe_heap_free(block.site, block.size,
                        peak_change(&process_state->peak, &state->credit, -(int64_t)block.size));
}

SLOW_PATH uint32_t find_site_by_unwinding(struct thread_state *state, struct probe_thread *thread,
                                          const struct registers *entry) {
    int saved_errno = errno;
    struct own_conditions conditions = {probe_unloads(), !LOAD(is_confined)};
    if (conditions.unloads != state->stack.unloads)
        memo_forget(&state->memo);
    size_t unchanged = 0;
    struct unwound stack = own_stack_retrace(&state->stack, &state->trail, entry, conditions, &unchanged);
    size_t callers = stack.count - 1;
    uint32_t site =
        probe_heap_site(thread, &(struct probe_stack){state->stack.frames, state->nodes, callers,
                                                      unchanged < callers ? unchanged : callers, stack.is_whole});
    if (site)
        memo_add(&state->memo, &state->trail, probe_current(thread), site);
    errno = saved_errno;
    return site;
}

/* 0 if there is no room. */
static uint32_t find_site(struct thread_state *state, struct probe_thread *thread, const struct registers *entry) {
    uint32_t site = probe_unloads() == state->stack.unloads ? memo_find(&state->memo, entry, probe_current(thread)) : 0;
    return site ? site : find_site_by_unwinding(state, thread, entry);
}

static bool add(struct thread_state *state, const void *address, size_t size, const struct registers *entry) {
    STORE(state->allocations, state->allocations + 1);
    struct probe_thread *thread = probe_thread();
    if (!thread)
        return false;
    if (UNLIKELY(probe_is_paused(thread)))
        return true;
    uint32_t site = find_site(state, thread, entry);
    struct block block = {size, site};
    if (!site || !blocks_add(&process_state->blocks, address, &block))
        return false;
    subtract(state, block);
    probe_heap_allocate(site, size, peak_change(&process_state->peak, &state->credit, (int64_t)size));
    return true;
}

void counting_add(const void *address, size_t size, const struct registers *entry) {
    struct thread_state *state = own_state ? own_state : take_state();
    if (!state || !add(state, address, size, entry))
        probe_count_drop();
    if (UNLIKELY(state != own_state))
        give_back_state(state);
}

void counting_subtract(struct block block) {
    if (!block.site)
        return;
    struct thread_state *state = own_state ? own_state : take_state();
    if (state)
        subtract(state, block);
    else
        probe_count_drop();
    if (UNLIKELY(state != own_state))
        give_back_state(state);
}

/* The child's heap begins empty. Its parent's blocks are not its own, and freeing them counts for nothing. */
static void begin_child(void) {
    if (process_state->is_counting)
        memset(process_state, 0, sizeof *process_state);
    own_state = NULL;
    pthread_setspecific(thread_key, NULL);
    STORE(process_state->is_counting, true);
}

extern void __sanitizer_set_report_path(const char *) __attribute__((weak, visibility("default"))); // NOLINT

static void announce(void) {
    probe_announce("heap");
    has_own_allocator = program_exports("malloc");
    if (has_own_allocator)
        probe_warn("%s has a malloc of its own, and --heap misses the calls that it does not pass on; link its "
                   "allocator as a shared library",
                   program_invocation_short_name);
    else
        probe_heap_open();
}

/*
 * Other libraries' constructors allocate before this module's has run. It is too early while the C library has not
 * started, and while the recorder is starting, so it tries until then.
 */
static void try_to_start(void) {
    static bool has_tried_enough;
    if (LOAD(has_tried_enough) || !environ || __sanitizer_set_report_path || stand_in_follows_libc())
        return;
    int saved_errno = errno;
    imports_bypass_program();
    bool has_reader = probe_heap_start();
    STORE(has_tried_enough, has_reader || is_constructed);
    struct process_state *state = has_reader ? pages_allocate_unshared(sizeof *state) : NULL;
    if (state && pthread_key_create(&thread_key, end_thread) == 0 && pthread_atfork(NULL, NULL, begin_child) == 0) {
        own_module_names_prepare();
        announce();
        state->is_counting = true;
        STORE(process_state, state);
    }
    errno = saved_errno;
}

bool counting_start(void) {
    allocator_find();
    try_to_start();
    if (LOAD(process_state)->is_counting)
        return true;
    counting_leave();
    return false;
}

__attribute__((constructor)) static void start_with_program(void) {
    is_constructed = true;
    if (counting_enter())
        counting_leave();
    if (!__sanitizer_set_report_path || !probe_has_reader())
        return;
    probe_announce("heap");
    probe_warn("%s has a sanitizer, which is its allocator, so its heap is not counted", program_invocation_short_name);
}

__attribute__((destructor)) static void note_resident_memory(void) {
    if (process_state->is_counting && !LOAD(is_confined))
        probe_heap_set_resident((uint64_t)resident_read().peak_bytes);
}

/* Another module may get the same addresses, so what is known of them must go. Destructors may allocate meanwhile. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones
TAP_EXPORT int dlclose(void *library) {
    if (process_state->is_counting)
        probe_count_unload();
    int failure = NEXT(dlclose)(library);
    if (process_state->is_counting)
        probe_count_unload();
    return failure;
}

/* A program that confines itself may be killed for opening a file. */
static void note_option(intptr_t option, intptr_t argument) {
    if (own_option_confinement((int)option, (int)argument) != CONFINEMENT_NONE)
        STORE(is_confined, true);
}

FORWARD(prctl, note_option((intptr_t)a1, (intptr_t)a2); return NEXT_ADDRESS(prctl));

__attribute__((used, visibility("hidden"))) uint64_t count_allocations(bool of_all_threads) {
    if (!process_state->is_counting || has_own_allocator || has_ended || !(own_state || take_state()))
        return ALLOCATIONS_UNKNOWN;
    if (!of_all_threads)
        return own_state ? own_state->allocations : ALLOCATIONS_UNKNOWN;
    uint64_t sum = 0;
    for (const struct thread_state *state = LOAD(process_state->threads); state; state = state->next)
        sum += LOAD(state->allocations);
    return sum;
}

// clang-format off
__asm__(".pushsection .note.stint-heap, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4, 0\n"
        "1: .asciz \"" ALLOCATION_COUNTER_OWNER "\"\n"
        "2: .balign 4\n"
        ".long count_allocations - .\n"
        ".popsection\n");
// clang-format on
