/* The process that runs benchmarks at its controller's request. */
#ifndef STINT_BENCH_WORKER_H
#define STINT_BENCH_WORKER_H

#include "bench/registry.h"

/* Answers requests until the controller disconnects, and then closes the channel. */
int worker_serve(int channel, const struct registry *registry, struct error *error);

/* The same, given the value of BENCH_CHANNEL_VARIABLE. */
int worker_join(const char *address, const struct registry *registry, struct error *error);

#endif
