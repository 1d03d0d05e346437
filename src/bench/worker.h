/* The process that runs benchmarks, as its controller requests it. */
#ifndef STINT_BENCH_WORKER_H
#define STINT_BENCH_WORKER_H

#include "bench/registry.h"

/* Serves until the controller hangs up, and closes the channel. */
int worker_serve(int channel, const struct registry *registry, struct error *error);

/* The same, given the value of BENCH_CHANNEL_VARIABLE. */
int worker_join(const char *address, const struct registry *registry, struct error *error);

#endif
