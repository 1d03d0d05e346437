#include "os/loader/stack_reach.h"

#include "os/this_thread.h"

#include <pthread.h>

enum { LARGEST_STEP_BYTES = 16 << 20 };

extern void *__libc_stack_end; // NOLINT

static bool is_readable(uintptr_t page) {
    return stack_word_is_readable((const uintptr_t *)page); // NOLINT(performance-no-int-to-ptr): only the kernel reads
}

/* pthread_getattr_np would call malloc. glibc puts a thread's descriptor at the top of its stack. */
static uintptr_t top_of_own_stack(void) {
    uintptr_t top = this_thread_id() == getpid() ? (uintptr_t)__libc_stack_end : (uintptr_t)pthread_self();
    return (top / SMALLEST_PAGE_BYTES + 1) * SMALLEST_PAGE_BYTES;
}

/* The page is of the thread's own stack if no gap lies between. A look from above would make that stack grow. */
bool stack_reach_has_page(struct stack_reach *reach, uintptr_t page) {
    if (!reach->known.lowest)
        reach->known.lowest = top_of_own_stack();
    if (stack_holds(reach->known, page))
        return true;
    uintptr_t distance = reach->known.lowest - page, reached = page;
    if (page < reach->floor || !distance || distance > LARGEST_STEP_BYTES)
        return is_readable(page);
    while (reached < reach->known.lowest && is_readable(reached))
        reached += SMALLEST_PAGE_BYTES;
    if (reached == reach->known.lowest)
        reach->known = (struct stack_bounds){page, reach->known.size + distance};
    else
        reach->floor = reached + 1;
    return reached != page;
}
