/* A tap's report at exit. `stint run` usually reads the arena itself, so all that saves a profile is in results.so. */
#include "os/loader/imports.h"
#include "os/loader/modules.h"
#include "os/stack.h"
#include "record/line.h"
#include "runtime/results.h"

const bool results_have_tables = false;

/* Before the recorder starts, which has the first priority that an attribute may give. */
__attribute__((section(".init_array.00100"), used)) static void (*const bypass_first)(void) = imports_bypass_program;

static void (*report)(void);

static int load_results_module(void *unused) {
    (void)unused;
    GUARDED_IO;
    char path[PATH_MAX];
    if (!report && module_find_file(".", "results.so", path))
        report = (void (*)(void))module_load_symbol(path, "results_module_report");
    return 0;
}

/* Where it is sure to be needed, it is loaded before the program can drop its privileges or change its root. */
__attribute__((constructor(102))) static void load_early(void) {
    if (!recorder->off && (recorder->handover.id || results_are_shown(recorder->has_reader)))
        load_results_module(NULL);
}

void results_report_at_exit(void) {
    if (!results_are_due())
        return;
    stack_call_with_room(load_results_module, NULL);
    if (report)
        report();
    else
        line_complain("cannot load results.so from the folder of stint's taps", "the results are lost");
}
