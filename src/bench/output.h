/* Where a benchmark program's results go: the view options, and Google Benchmark's. */
#ifndef STINT_BENCH_OUTPUT_H
#define STINT_BENCH_OUTPUT_H

#include "bench/settings.h"
#include "profile/profile.h"

/* Refuses, before any measuring, what could not be written afterwards. */
int bench_output_check(const struct bench_settings *settings, struct error *error);
int bench_output_write(const struct bench_settings *settings, const struct profile *profile, struct error *error);

/* Finishes text whose stream is standard output. */
int bench_output_finish(struct text *out, struct error *error);

#endif
