/*
 * A cost that comes only now and then, such as a flush, is in few of the short batches, so their median misses it.
 * This finds such a cost, and merges the batches into samples that each hold their share of it.
 */
#ifndef STINT_BENCH_BATCHES_H
#define STINT_BENCH_BATCHES_H

#include "bench/protocol.h"

/* The manual promises to see a cost that comes once in 20 ms. */
#define BATCHES_PERIOD_NS 25e6
/* A cost of 3% shows as at least half of that in any stretch that is longer than its period. */
#define BATCHES_TOLERANCE 0.015

/* Merging cuts in every second window, so each merged sample is at least one window long. */
enum { BATCHES_MERGED = 3, BATCHES_WINDOWS = 2 * BATCHES_MERGED + 1 };

struct batch {
    struct bench_sample sample;
    double waited; /* the share of its time for which the machine kept it from running */
};

/* For a body on one thread: takes the waiting out of its time, as far as its CPU time allows. */
void batch_remove_waiting(struct batch *batch, uint64_t iterations);

struct batch_shape {
    uint64_t iterations;
    unsigned threads; /* that run them, each for itself */
};

/* All of it leaves out the waiting. */
struct batches_summary {
    double mean, elapsed;
    double unevenness;               /* how far the mean lies from the median, as a share of it */
    double recent;                   /* the mean in the latest period */
    double windows[BATCHES_WINDOWS]; /* and in each window, if it can merge */
    bool has_spikes;                 /* the median misses batches that took several times as long */
    bool stays_skewed; /* it misses something in the latest period too, which a passing slowness would have spared */
    bool is_settled;   /* the merged samples agree with the mean, so more batches would add little */
    bool can_merge;
    struct bench_sample merged[BATCHES_MERGED];
    size_t cuts[BATCHES_MERGED + 1]; /* the batches at which those begin, and the end of the last */
};

/* Of one or more consecutive batches of one shape. With `cuts`, it merges at those. Returns 0 or -ENOMEM. */
int batches_summarise(struct batches_summary *summary, const struct batch *batches, size_t count,
                      struct batch_shape shape, const size_t *cuts);

/* Whether the ratio of two sides' means keeps lying to one side of `ratio`, as no passing disturbance would make it. */
bool batches_contradict(const struct batches_summary *old, const struct batches_summary *new, double ratio);

#endif
