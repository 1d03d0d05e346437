/* --openmp, in the command. */
#include "taps/tap.h"

static const struct option_spec options[] = {
    {"openmp", 0, NULL, option_set_flag, 0, "divide each OpenMP thread's life into work, waiting and overhead"},
    {0},
};

static void prepare(struct tap_launch *launch, const void *settings) {
    (void)settings;
    tap_set_variable(launch, "OMP_TOOL=enabled");
    tap_preload_module(launch);
    /* For a libomp that came with RTLD_DEEPBIND, and so does not see what is preloaded. */
    tap_put_module_in_list(launch, "OMP_TOOL_LIBRARIES");
}

const struct tap tap_openmp = {
    .name = "openmp",
    .options = options,
    .settings_size = sizeof(bool),
    .prepare = prepare,
    .silence = "it started no OpenMP runtime; was it built with -fopenmp, and linked with the shared runtime?",
};
