/* What a linked program does by itself as it starts and as it exits. */
#include "record/threads.h"
#include "runtime/results.h"

/* Early, so that the arena is joined before the program drops its privileges or clears its environment. */
__attribute__((constructor(101))) static void copy_arrives(void) {
    recorder_start();
    __atomic_fetch_add(&recorder->copies, 1, __ATOMIC_RELAXED);
}

/* Later than atexit handlers and the program's own destructors, whose zones therefore count. */
__attribute__((destructor(101))) static void copy_leaves(void) {
    if (__atomic_sub_fetch(&recorder->copies, 1, __ATOMIC_ACQ_REL) != 0 || recorder->off || !LOAD(recorder->process))
        return;
    thread_end_at_exit();
    STORE(recorder->process->exit_ticks, recorder_ticks());
    STORE(recorder->process->exited, 1);
    results_show_at_exit();
}
