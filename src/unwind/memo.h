/*
 * Stacks that a thread has had before, each with a number of the caller's. One is recognised as trail.h says, by the
 * words that led from its innermost frame to its outermost, and so without unwinding.
 */
#ifndef STINT_UNWIND_MEMO_H
#define STINT_UNWIND_MEMO_H

#include "unwind/trail.h"

/* Several stacks may end at one place, as those do that differ only in where one function has called another. */
enum { MEMO_SET_BITS = 6, MEMO_WAYS = 8, MEMO_WORDS = 64 };

struct memo_stack {
    uintptr_t address, fp, fp_mask;
    const void *context;
    uint32_t number, count;
    uint16_t places[MEMO_WORDS]; /* in words from the stack pointer, innermost first */
    uintptr_t values[MEMO_WORDS];
};

/* All zeros is empty. */
struct memo {
    _Alignas(64) const uintptr_t *stack_pointers[1 << MEMO_SET_BITS][MEMO_WAYS];
    uint8_t next_ways[1 << MEMO_SET_BITS];
    struct memo_stack stacks[1 << MEMO_SET_BITS][MEMO_WAYS];
};

/* The number that the calling thread's stack was given with that context, or 0. */
uint32_t memo_find(const struct memo *memo, const struct registers *registers, const void *context);
/* Adds the trail's stack, unless that is empty or too deep. It may take the place of another. */
void memo_add(struct memo *memo, const struct trail *trail, const void *context, uint32_t number);
/* With unwinder_forget, and for another thread. */
void memo_forget(struct memo *memo);

#endif
