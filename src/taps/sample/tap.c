/* --sample, in the command. */
#include "taps/tap.h"

#include "os/sampling/own_process.h"
#include "os/sampling/sample_clock.h"
#include "taps/sample/variables.h"

#include <errno.h>
#include <inttypes.h>

static int set_rate(void *field, const char *const *values, struct error *error) {
    uint64_t *rate = field;
    *rate = USUAL_RATE;
    int status = values[0] ? option_set_count(rate, values, error) : 0;
    return status == 0 && (*rate == 0 || *rate > HIGHEST_RATE)
               ? error_set(error, EINVAL, "the rate is from 1 to %d samples a second", HIGHEST_RATE)
               : status;
}

static const struct option_spec options[] = {
    {"sample", 0, "[=HZ]", set_rate, 0,
     "sample the stacks of any dynamically linked program, on the CPU and off it; 1000 times a second by default"},
    {0},
};

static void prepare(struct tap_launch *launch, const void *rate) {
    tap_preload_module(launch);
    tap_set_variable(launch, RATE_VARIABLE "=%" PRIu64, *(const uint64_t *)rate);
    int event = sample_clock_hold_event();
    tap_hold_descriptor(launch, event);
    if (event >= 0)
        tap_set_variable(launch, FILTERS_VARIABLE "=%d", own_filter_count());
}

const struct tap tap_sample = {
    .name = "sample",
    .options = options,
    .settings_size = sizeof(uint64_t),
    .prepare = prepare,
    .needs_lock_free_lookup = true,
    .samples = true,
    .silence = "the sampler's module was not loaded into it, or STINT=off turned it off",
};
