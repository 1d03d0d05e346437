/* Prints the nanoseconds for each frame of stint's unwinder and of libgcc's, on one stack of different functions. */
#include "common.h"
#include "os/loader/modules.h"
#include "unwind/unwind.h"

#include <stdio.h>
#include <ucontext.h>
#include <unwind.h>

enum { ROOM = 64, OUR_WALKS = 200000, LIBGCC_WALKS = 10000 };

static struct unwinder unwinder;
static uintptr_t addresses[ROOM];

static bool find_module(struct unwind_target *target, uintptr_t address, struct unwind_module *found) {
    (void)target;
    struct loaded_module module;
    if (!module_at(address, &module))
        return false;
    *found = (struct unwind_module){1, module.bias, module.unwind_table};
    return true;
}

/* The window is the whole stack from the start, as it is for a sampled thread after its first samples. */
static bool move_window(struct unwind_target *target, uintptr_t address) {
    (void)target, (void)address;
    return false;
}

static const uint8_t *view_table(struct unwind_target *target, uintptr_t address, size_t size) {
    (void)target, (void)size;
    return (const uint8_t *)address; // NOLINT(performance-no-int-to-ptr): the tables are this process's own
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
    size_t *count = argument;
    uintptr_t address = _Unwind_GetIP(context);
    if (address && *count < ROOM)
        addresses[(*count)++] = address;
    return _URC_NO_REASON;
}

static OWN_FRAME int measure(void) {
    struct stack_bounds stack = stack_of_thread();
    struct memory_window window = {stack.lowest, stack.size, (const char *)view_table(NULL, stack.lowest, stack.size)};
    unwinder.target = (struct unwind_target){find_module, move_window, view_table, window};
    ucontext_t context;
    getcontext(&context);
    struct registers registers;
    registers_from_context(&registers, &context);
    struct stack_frame frames[ROOM];
    struct unwound ours = {0};
    size_t theirs = 0;
    int64_t start = now();
    for (int i = 0; i < OUR_WALKS; i++)
        ours = unwind(&unwinder, &registers, frames, ROOM);
    int64_t middle = now();
    for (int i = 0; i < LIBGCC_WALKS; i++) {
        theirs = 0;
        _Unwind_Backtrace(add_frame, &theirs);
    }
    int64_t end = now();
    if (!ours.is_whole || ours.count != theirs) {
        fprintf(stderr, "unwinding: stint found %zu frames, and libgcc %zu\n", ours.count, theirs);
        return 1;
    }
    printf("%f %f %zu\n", (double)(middle - start) / OUR_WALKS / (double)theirs,
           (double)(end - middle) / LIBGCC_WALKS / (double)theirs, theirs);
    return 0;
}

/* The array gives each frame its own size, and its use after the call keeps that from being a jump. */
#define LEVEL(name, inner, words)         \
    static OWN_FRAME int name(void) {     \
        volatile int locals[words] = {0}; \
        int status = inner();             \
        return status + locals[0];        \
    }
#define FOUR_LEVELS(name, inner) \
    LEVEL(name##3, inner, 4) LEVEL(name##2, name##3, 40) LEVEL(name##1, name##2, 12) LEVEL(name, name##1, 100)

FOUR_LEVELS(sixth, measure)
FOUR_LEVELS(fifth, sixth)
FOUR_LEVELS(fourth, fifth)
FOUR_LEVELS(third, fourth)
FOUR_LEVELS(second, third)
FOUR_LEVELS(first, second)

int main(void) {
    return first();
}
