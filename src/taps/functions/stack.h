/*
 * A thread's open calls, timed or not. longjmp skips the exits of the functions that it leaves, and so do exceptions
 * in clang's code, so each call keeps where it lies on the real stack.
 */
#ifndef STINT_TAPS_FUNCTIONS_STACK_H
#define STINT_TAPS_FUNCTIONS_STACK_H

#include "record/probe.h"

/* What a hook learns of its caller. An inlined function has the `returns_to` of the one that holds it. */
struct hook_event {
    uintptr_t function, returns_to;
    uintptr_t place;        /* where the hook returns to */
    const uintptr_t *end;   /* the caller's stack pointer */
    const uintptr_t *frame; /* on AArch64, its frame pointer; anything, if it keeps none */
};

#ifdef __aarch64__
#define CALLERS_FRAME() (*(const uintptr_t **)__builtin_frame_address(0))
#else
#define CALLERS_FRAME() NULL
#endif

struct open_call {
    struct hook_event entry;
    struct probe_zone *zone; /* NULL if it is not recorded */
    uint32_t room;           /* how many more levels may be recorded inside it */
};

/* All zeros has no memory yet. `bottom` is no call, and lies outside all others. */
struct call_stack {
    struct open_call *top, *last, *bottom;
};

/* For a stack whose `top` is its `last`. Returns false if there is no memory. Keeps errno. */
bool stack_grow(struct call_stack *stack);
void stack_free(struct call_stack *stack);

/*
 * The innermost call that is still running when the function is entered. `frame_words` is NULL, or keeps the size of
 * the function's frame from one call to the next; it starts at 0.
 */
struct open_call *stack_find_caller(const struct call_stack *stack, const struct hook_event *entry,
                                    size_t *frame_words);
/* The call that is ending; NULL if its entry was not seen. */
struct open_call *stack_find_ending(const struct call_stack *stack, const struct hook_event *exit);

/* A function's own call of the hook lies this near its start, and that of a copy inlined into the next one cannot. */
enum { PROLOGUE_BYTES = 72, SMALL_FRAME_BYTES = 1024 };

static inline bool call_shares_frame(const struct open_call *call, const struct hook_event *entry) {
    return call->entry.returns_to == entry->returns_to && call->entry.place != entry->place &&
           entry->place - entry->function > PROLOGUE_BYTES;
}

#ifdef __aarch64__
/*
 * A frame pointer leads to the caller's own and to the return address, whose top bits may be a signature. Gives the
 * former, or 0 where the function keeps no such record.
 */
static inline __attribute__((no_sanitize_address)) uintptr_t event_outer_frame(const struct hook_event *entry) {
    enum { LARGEST_FRAME_BYTES = 1 << 16, SIGNATURE_BITS = 25 };
    bool is_on_stack = (uintptr_t)entry->frame - (uintptr_t)entry->end < LARGEST_FRAME_BYTES;
    return is_on_stack && (entry->frame[1] ^ entry->returns_to) << SIGNATURE_BITS == 0 ? entry->frame[0] : 0;
}
#endif

/* Each of these two is quick, and says no where it takes the search above to be sure. */
static inline __attribute__((no_sanitize_address)) bool call_is_caller(const struct open_call *call,
                                                                       const struct hook_event *entry) {
    uintptr_t distance = (uintptr_t)call->entry.end - (uintptr_t)entry->end;
    if (distance == 0)
        return call_shares_frame(call, entry);
#ifdef __x86_64__
    return distance <= SMALL_FRAME_BYTES && call->entry.end[-1] == entry->returns_to;
#else
    return (intptr_t)distance > 0 && event_outer_frame(entry) <= (uintptr_t)call->entry.frame;
#endif
}

/* A function may give up its frame and then jump to the hook. */
static inline bool event_is_after_frame(const struct hook_event *exit) {
    return exit->place == exit->returns_to;
}

static inline bool call_is_ending(const struct open_call *call, const struct hook_event *exit) {
    return call->entry.function == exit->function &&
           (uintptr_t)call[event_is_after_frame(exit) ? -1 : 0].entry.end >= (uintptr_t)exit->end;
}

#endif
