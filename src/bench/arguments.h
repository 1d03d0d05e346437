/* The lists and ranges of a benchmark's arguments: "size=8..4096*8 step=0..100+25 order=sorted,random". */
#ifndef STINT_BENCH_ARGUMENTS_H
#define STINT_BENCH_ARGUMENTS_H

#include "base/options.h"
#include "bench/registry.h"

struct bench_axis {
    const char *key;
    text_list values;
    bool is_threads;
};

/* All zeros is an empty one. */
struct bench_axes {
    struct bench_axis items[BENCH_LABEL_LIMIT];
    size_t count;
    struct pool pool;
};

/* Either text may be NULL or empty. `threads` is a bare list, and becomes the last axis. */
int bench_axes_parse(struct bench_axes *axes, const char *arguments, const char *threads, struct error *error);
void bench_axes_free(struct bench_axes *axes);

/* Whether all of `text` is a decimal integer that fits. */
bool bench_integer_parse(const char *text, int64_t *value);

#endif
