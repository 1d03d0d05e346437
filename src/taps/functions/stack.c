#include "taps/functions/stack.h"

#include "os/signal_stack.h"
#include "os/stack.h"
#include "taps/functions/code.h"
#include "taps/functions/settings.h"

#include <sys/mman.h>

enum { FIRST_STACK_CALLS = 1024 };

static size_t stack_size(const struct call_stack *stack) {
    return (size_t)(stack->last + 1 - stack->bottom) * sizeof *stack->bottom;
}

/* The program's malloc may be the caller. */
bool stack_grow(struct call_stack *stack) {
    int saved_errno = errno;
    size_t size = stack->bottom ? 2 * stack_size(stack) : FIRST_STACK_CALLS * sizeof *stack->bottom;
    struct open_call *calls = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (calls != MAP_FAILED) {
        size_t depth = stack->bottom ? (size_t)(stack->top - stack->bottom) : 0;
        if (stack->bottom)
            memcpy(calls, stack->bottom, stack_size(stack));
        stack_free(stack);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): above every stack, and never followed
        const uintptr_t *outside = (const uintptr_t *)INTPTR_MAX;
        calls[0] = (struct open_call){.entry = {.end = outside, .frame = outside}, .room = settings_get()->depth};
        *stack = (struct call_stack){calls + depth, calls + size / sizeof *calls - 1, calls};
    }
    errno = saved_errno;
    return calls != MAP_FAILED;
}

void stack_free(struct call_stack *stack) {
    if (stack->bottom)
        munmap(stack->bottom, stack_size(stack));
    *stack = (struct call_stack){0};
}

#ifdef __x86_64__
/* A frame that is aligned at run time may be smaller than it was, so its old top may lie beyond the stack. */
static bool is_safe_to_read(const uintptr_t *word, const struct call_stack *stack, const struct hook_event *entry) {
    uintptr_t page = (uintptr_t)word / SMALLEST_PAGE_BYTES;
    return page == (uintptr_t)entry->end / SMALLEST_PAGE_BYTES ||
           page == (uintptr_t)(stack->top->entry.end - 1) / SMALLEST_PAGE_BYTES || stack_word_is_readable(word);
}

/*
 * Where the call pushed its return address. From the second call on, the frame may hold stale copies of that address,
 * so the place that the first one found is tried first.
 *
 * An inlined function has no frame to search. In a coroutine that clang has resumed, its `returns_to` is that of the
 * call which made the coroutine, and is not on the stack at all.
 */
READS_FRAMES static uintptr_t frame_top(const struct call_stack *stack, const struct hook_event *entry,
                                        size_t *frame_words) {
    enum { LONGEST_PROLOGUE_BYTES = 1024, DOUBTFUL_FRAME_WORDS = 8192 };
    uintptr_t prologue = entry->place - entry->function;
    if (prologue > LONGEST_PROLOGUE_BYTES)
        return (uintptr_t)entry->end;
    bool has_own_frame = frame_words && prologue <= PROLOGUE_BYTES;
    const uintptr_t *top = entry->end + (has_own_frame ? LOAD(*frame_words) : 0);
    if (is_safe_to_read(top, stack, entry) && *top == entry->returns_to)
        return (uintptr_t)top;
    top = stack_find_word(entry->end, has_own_frame ? SIZE_MAX : DOUBTFUL_FRAME_WORDS, entry->returns_to, 0);
    if (top && has_own_frame)
        STORE(*frame_words, (size_t)(top - entry->end));
    return (uintptr_t)(top ? top : entry->end);
}
#else
/* The return address may lie anywhere in the frame, but the chain of frame pointers may name the caller. */
static uintptr_t frame_top(const struct call_stack *stack, const struct hook_event *entry, const size_t *frame_words) {
    (void)frame_words;
    uintptr_t outer = event_outer_frame(entry);
    const struct open_call *call = stack->top;
    while (call != stack->bottom && (uintptr_t)call->entry.frame < outer)
        call--;
    bool is_named = outer && (uintptr_t)call->entry.frame == outer && call->entry.end > entry->end;
    return is_named ? (uintptr_t)call->entry.end - 1 : (uintptr_t)entry->end;
}
#endif

/*
 * After longjmp, alloca may lower the caller's stack pointer past the calls that were left. The return address then
 * lies in the code of a call further out than `call`. Most often it lies in `call` itself, or in code without hooks.
 */
static struct open_call *find_by_return_address(const struct call_stack *stack, struct open_call *call,
                                                uintptr_t returns_to) {
    static STINT_THREAD_LOCAL_ struct { uintptr_t returns_to, place; } harmless[16];
    __typeof__(*harmless) *known = &harmless[returns_to % COUNT_OF(harmless)];
    if (known->returns_to == returns_to && known->place == call->entry.place)
        return call;
    struct code_extent code = code_extent_at(returns_to - 1);
    struct open_call *innermost = NULL;
    for (struct open_call *outer = call; outer != stack->bottom; outer--) {
        innermost = outer->entry.place - code.start >= code.size ? NULL : innermost ? innermost : outer;
        if (innermost && innermost != call && outer->entry.function == code.start)
            return innermost;
        if (innermost == call)
            break;
    }
    *known = (__typeof__(*known)){returns_to, call->entry.place};
    return call;
}

struct open_call *stack_find_caller(const struct call_stack *stack, const struct hook_event *entry,
                                    size_t *frame_words) {
    struct open_call *call = stack->top;
    if (call == stack->bottom || call_shares_frame(call, entry))
        return call;
    uintptr_t top = frame_top(stack, entry, frame_words);
    while ((uintptr_t)call->entry.end <= top && !call_shares_frame(call, entry))
        call--;
    if ((uintptr_t)(call->entry.end - 1) != top && !call_shares_frame(call, entry))
        call = find_by_return_address(stack, call, entry->returns_to);
    return call != stack->top && signal_stack_is_in_use() ? stack->top : call;
}

/* Under recursion it is the outermost that is not above the stack pointer, or after alloca the innermost of all. */
struct open_call *stack_find_ending(const struct call_stack *stack, const struct hook_event *exit) {
    uintptr_t above = (uintptr_t)exit->end + !event_is_after_frame(exit);
    struct open_call *ending = NULL;
    for (struct open_call *call = stack->top; call != stack->bottom; call--) {
        if (ending && (uintptr_t)call->entry.end >= above)
            break;
        if (call->entry.function == exit->function && call->entry.returns_to == exit->returns_to)
            ending = call;
    }
    return ending;
}
