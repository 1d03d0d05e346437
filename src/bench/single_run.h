/* Measures a program's benchmarks without a second side. Each of several fresh processes runs all of them. */
#ifndef STINT_BENCH_SINGLE_RUN_H
#define STINT_BENCH_SINGLE_RUN_H

#include "bench/registry.h"
#include "bench/settings.h"

/*
 * `channel` leads to the one worker to use, or is -1 to start them. A benchmark that fails, crashes or hangs gets a
 * warning, and the others go on. Returns how many such failures there were, or a negative errno.
 */
int single_run_measure(struct profile *profile, const struct registry *registry, const struct bench_settings *settings,
                       int channel, struct error *error);

#endif
