/* The calling thread's stack, which the program may have made very small. */
#ifndef STINT_OS_STACK_H
#define STINT_OS_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SMALLEST_PAGE_BYTES = 4096 };

struct stack_bounds {
    uintptr_t lowest;
    size_t size;
};

static inline bool stack_holds(struct stack_bounds stack, uintptr_t address) {
    return address - stack.lowest < stack.size;
}

/* For reading the words of other functions' frames, whatever they hold. */
#if __has_attribute(no_sanitize_memory)
#define READS_FRAMES __attribute__((no_sanitize("address", "memory", "thread")))
#else
#define READS_FRAMES __attribute__((no_sanitize_address, no_sanitize_thread))
#endif

/* Empty if they are unknown, and on the stack for signals. A coroutine runs outside them. */
struct stack_bounds stack_of_thread(void);

/* Asks the kernel, since a fiber's stack has no known bounds and may have been freed. Keeps errno. */
bool stack_word_is_readable(const uintptr_t *word);

/*
 * The first word from `start` up whose value is `lowest` or at most `spread` more. NULL if there is none among so many
 * words, or before memory that cannot be read. `start` itself must be readable.
 */
const uintptr_t *stack_find_word(const uintptr_t *start, size_t words, uintptr_t lowest, uintptr_t spread);

/* Calls `work` with room for making results, on another stack if need be, and returns what it returns. */
int stack_call_with_room(int (*work)(void *context), void *context);
/* The same without a look at this stack, which takes the main thread longer than the switch. */
int stack_call_on_another(int (*work)(void *context), void *context);

#endif
