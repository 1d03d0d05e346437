/* --heap, in the command. */
#include "taps/tap.h"

static const struct option_spec options[] = {
    {"heap", 0, NULL, option_set_flag, 0,
     "count the allocations of any dynamically linked program by stack, with who held the peak and what was left"},
    {0},
};

static void prepare(struct tap_launch *launch, const void *settings) {
    (void)settings;
    tap_preload_module(launch);
}

const struct tap tap_heap = {
    .name = "heap",
    .options = options,
    .settings_size = sizeof(bool),
    .prepare = prepare,
    .needs_lock_free_lookup = true,
    .first_symbol = "malloc",
    .silence = "the module was not loaded into it, or STINT=off turned it off",
};
