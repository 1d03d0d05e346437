/* --calls, in the command. */
#include "taps/tap.h"

#include "base/name_filter.h"
#include "taps/calls/variables.h"

static const struct option_spec options[] = {
    {"calls", 0, "REGEX", name_filter_add, 0,
     "time the calls to shared libraries' functions whose names match; may be repeated"},
    {0},
};

static void prepare(struct tap_launch *launch, const void *regexes) {
    tap_preload_module(launch);
    tap_set_variable(launch, CALLS_VARIABLE "=%s", (const char *)regexes);
}

const struct tap tap_calls = {
    .name = "calls",
    .options = options,
    .settings_size = NAME_FILTER_LIST_SIZE,
    .prepare = prepare,
    .needs_lock_free_lookup = true,
    .silence = "it made no call to a shared library's function that matches and can be timed; "
               "`nm -DCu FILE` lists the functions that a program or library calls",
};
