/* What a linked program does by itself as it starts and as it exits. */
#include "record/threads.h"
#include "runtime/results.h"

/* Early, so that the arena is joined before the program drops its privileges or clears its environment. */
__attribute__((constructor(101))) static void copy_start(void) {
    recorder_start();
    __atomic_fetch_add(&recorder->copies, 1, __ATOMIC_RELAXED);
    if (results_have_tables || !LOAD(recorder->report_at_exit))
        STORE(recorder->report_at_exit, results_report_at_exit);
}

/* Later than atexit handlers and the program's own destructors, whose zones therefore count. */
__attribute__((destructor(101))) static void copy_exit(void) {
    if (__atomic_sub_fetch(&recorder->copies, 1, __ATOMIC_ACQ_REL) != 0 || recorder->off)
        return;
    if (LOAD(recorder->process)) {
        thread_end_at_exit();
        STORE(recorder->process->exit_ticks, recorder_ticks());
        STORE(recorder->process->exited, 1);
    }
    LOAD(recorder->report_at_exit)();
}
