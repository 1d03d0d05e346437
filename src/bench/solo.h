/* Measures a program's benchmarks on their own: each in turn, in one fresh process after another. */
#ifndef STINT_BENCH_SOLO_H
#define STINT_BENCH_SOLO_H

#include "bench/catalogue.h"
#include "bench/settings.h"

/*
 * `channel` leads to the one performer to use, or is -1 to start them. A benchmark that fails, crashes or hangs gets a
 * warning, and the others go on. Returns how many such failures there were, or a negative errno.
 */
int solo_measure(struct profile *profile, const struct catalogue *catalogue, const struct bench_settings *settings,
                 int channel, struct error *error);

#endif
