/* The process that runs benchmarks, as its conductor cues it. */
#ifndef STINT_BENCH_PERFORMER_H
#define STINT_BENCH_PERFORMER_H

#include "bench/catalogue.h"

/* Serves until the conductor hangs up, and closes the channel. */
int performer_serve(int channel, const struct catalogue *catalogue, struct error *error);

/* The same, given the value of BENCH_CHANNEL_VARIABLE. */
int performer_join(const char *address, const struct catalogue *catalogue, struct error *error);

#endif
