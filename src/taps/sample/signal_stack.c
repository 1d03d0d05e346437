#include "taps/sample/signal_stack.h"

#include "os/loader/interpose.h"
#include "os/loader/newer_system.h"
#include "record/probe.h"
#include "taps/sample/signals.h"

/* Beyond the registers that the kernel saves. */
enum { HANDLER_BYTES = 4096 };

/* The second is the program's setting, for as long as the first stands in for it. */
static STINT_THREAD_LOCAL_ stack_t lent, replaced;

static int really_set(const stack_t *stack, stack_t *before) {
    return NEXT(sigaltstack)(stack, before);
}

static bool is_lent(const stack_t *stack) {
    return !(stack->ss_flags & SS_DISABLE) && stack->ss_sp == lent.ss_sp;
}

static void replace_if_too_small(void) {
    stack_t current;
    if (really_set(NULL, &current) == 0 && !is_lent(&current) &&
        (current.ss_flags & SS_DISABLE || current.ss_size < (size_t)sysconf(_SC_MINSIGSTKSZ) + HANDLER_BYTES) &&
        really_set(&lent, NULL) == 0)
        replaced = current;
}

void signal_stack_lend(void *memory, size_t size) {
    lent = (stack_t){.ss_sp = memory, .ss_size = size};
    replace_if_too_small();
}

bool signal_stack_take_back(void) {
    stack_t current;
    if (really_set(NULL, &current) != 0 || (is_lent(&current) && really_set(&replaced, NULL) != 0))
        return false;
    lent = (stack_t){0};
    return true;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones
TAP_EXPORT int sigaltstack(const stack_t *stack, stack_t *before) {
    if (!lent.ss_size)
        return really_set(stack, before);
    SAMPLES_HELD;
    if (really_set(stack, before) != 0)
        return -1;
    if (before && is_lent(before)) {
        int is_running_on_it = replaced.ss_size ? before->ss_flags & SS_ONSTACK : 0;
        *before = replaced;
        before->ss_flags |= is_running_on_it;
    }
    if (stack)
        replace_if_too_small();
    return 0;
}
