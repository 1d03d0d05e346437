/* --openmp, in the command. */
#include "taps/tap.h"

#include "os/loader/modules.h"
#include "taps/openmp/runtime.h"

#include <stdlib.h>
#include <string.h>

static const struct option_spec options[] = {
    {"openmp", 0, NULL, option_set_flag, 0, "divide each OpenMP thread's life into work, waiting and overhead"},
    {0},
};

static bool user_preloads_runtime(void) {
    const char *list = getenv("LD_PRELOAD");
    return list && (strstr(list, "libomp.") || strstr(list, "libomp-") || strstr(list, "libiomp5"));
}

/*
 * gcc's runtime starts no tool, so LLVM's, which has gcc's entry points too, goes in front of it. The tap passes calls
 * on to that runtime. Where there is none, the tap is left for a runtime that the program may bring to load.
 */
static void prepare(struct tap_launch *launch, const void *settings) {
    (void)settings;
    tap_set_variable(launch, "OMP_TOOL=enabled");
    if (user_preloads_runtime()) {
        tap_preload_module(launch);
    } else if (module_is_installed(OPENMP_RUNTIME)) {
        tap_preload_module(launch);
        tap_preload_library(launch, OPENMP_RUNTIME);
    } else {
        tap_put_module_in_list(launch, "OMP_TOOL_LIBRARIES");
        tap_expect_silence(launch,
                           "LLVM's runtime " OPENMP_RUNTIME " is not installed, and gcc's has no tool interface; "
                           "install libomp, or name it in LD_PRELOAD");
    }
}

const struct tap tap_openmp = {
    .name = "openmp",
    .options = options,
    .settings_size = sizeof(bool),
    .prepare = prepare,
    .silence = "it started no OpenMP runtime; was it built with -fopenmp?",
};
