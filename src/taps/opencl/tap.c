/* --opencl, in the command. */
#include "taps/tap.h"

static const struct option_spec options[] = {
    {"opencl", 0, NULL, option_set_flag, 0, "time OpenCL's compiler, kernels, transfers and waits"},
    {0},
};

/* The first layer lies nearest to the driver, so the user's own layers are not in its times. */
static void prepare(struct tap_launch *launch, const void *settings) {
    (void)settings;
    tap_put_module_in_list(launch, "OPENCL_LAYERS");
    tap_preload_module(launch);
}

const struct tap tap_opencl = {
    .name = "opencl",
    .options = options,
    .settings_size = sizeof(bool),
    .prepare = prepare,
    .silence = "it used no OpenCL device (does clinfo list one?), or it calls a driver without an ICD loader",
};
