/* results.so, which saves the profile of a process that has only taps in it. */
#include "os/loader/imports.h"
#include "runtime/results.h"

__attribute__((visibility("default"))) void results_module_report(void) {
    imports_bypass_program();
    if (recorder_start())
        results_report_at_exit();
}
